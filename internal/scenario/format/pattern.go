package format

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
)

const (
	startAnchors = syntax.EmptyBeginText | syntax.EmptyBeginLine
	endAnchors   = syntax.EmptyEndText | syntax.EmptyEndLine
	allAnchors   = startAnchors | endAnchors | syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
)

// isWildcard is true for a pattern that says "any text" on purpose, such as ".*".
func isWildcard(pattern string) bool {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	anchors := 0
	if parts[0].Op == syntax.OpBeginText {
		parts = parts[1:]
		anchors++
	}
	if len(parts) > 1 && parts[len(parts)-1].Op == syntax.OpEndText {
		parts = parts[:len(parts)-1]
		anchors++
	}
	if len(parts) != 1 {
		return false
	}
	star := parts[0]
	if star.Op == syntax.OpCapture {
		star = star.Sub[0]
	}
	if star.Op != syntax.OpStar {
		return false
	}
	switch repeated := star.Sub[0]; repeated.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpAnyCharNotNL:
		return anchors < 2 // ^.*$ asks for one line
	case syntax.OpCharClass:
		return slices.Equal(repeated.Rune, []rune{0, unicode.MaxRune})
	}
	return false
}

// matchesEveryText is true for a pattern such as "a*" or "refund|", which is content with no text at all.
func matchesEveryText(pattern string) bool {
	atStart := textShape{anchors: startAnchors}
	atEnd := textShape{anchors: endAnchors}
	return isWildcard(pattern) || atStart.mayMatch(pattern, 0) || atEnd.mayMatch(pattern, 0)
}

// matchesNoText is true for a pattern such as "$100", which wants text after the end or before the start.
func matchesNoText(pattern string) bool {
	anyText := textShape{open: true, anchors: allAnchors}
	return !anyText.mayMatch(pattern, 0) && !anyText.mayMatch(pattern, 1)
}

// matchesRoute is true if a pattern is found in a route with some query or none. The match must begin before that query.
func matchesRoute(pattern *regexp.Regexp, route string) bool {
	withQuery := textShape{prefix: []rune(route + "?"), open: true, anchors: allAnchors}
	for start := range withQuery.prefix {
		if withQuery.mayMatch(pattern.String(), start) {
			return true
		}
	}
	return pattern.MatchString(route)
}

// A textShape stands for all texts with a prefix.
type textShape struct {
	prefix []rune
	// open is true if anything may follow the prefix.
	open bool
	// anchors are those that a match may pass.
	anchors syntax.EmptyOp
}

// A matchState is how far a match has come.
type matchState struct {
	instruction uint32
	// at is an index of the prefix, or one past its length for any place further on.
	at int
	// ended is true after a $.
	ended bool
}

// mayMatch follows each way through a pattern's program, from a place in the text. Where it cannot tell, it says true.
func (shape textShape) mayMatch(pattern string, start int) bool {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return true
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return true
	}
	seen := map[matchState]bool{}
	queue := []matchState{{instruction: uint32(program.Start), at: start}}
	for len(queue) > 0 {
		state := queue[0]
		queue = queue[1:]
		instruction := &program.Inst[state.instruction]
		if instruction.Op == syntax.InstMatch {
			return true
		}
		if !seen[state] {
			seen[state] = true
			queue = append(queue, shape.after(instruction, state)...)
		}
	}
	return false
}

// after gives the states that one instruction may lead to.
func (shape textShape) after(instruction *syntax.Inst, state matchState) []matchState {
	next := state
	next.instruction = instruction.Out
	inPrefix := state.at < len(shape.prefix)
	possible := true
	switch instruction.Op {
	case syntax.InstFail:
		possible = false
	case syntax.InstAlt, syntax.InstAltMatch:
		other := state
		other.instruction = instruction.Arg
		return []matchState{next, other}
	case syntax.InstEmptyWidth:
		anchor := syntax.EmptyOp(instruction.Arg)
		possible = shape.anchors&anchor != 0
		switch anchor {
		case syntax.EmptyBeginText:
			possible = possible && state.at == 0
		case syntax.EmptyEndText:
			possible = possible && !inPrefix
			next.ended = true
		}
	case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
		possible = shape.open && !state.ended
		if inPrefix {
			possible = instruction.MatchRune(shape.prefix[state.at])
		}
		next.at = min(state.at+1, len(shape.prefix)+1)
	}
	if !possible {
		return nil
	}
	return []matchState{next}
}
