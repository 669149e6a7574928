package format

// This file refuses the matchers that cannot fail.

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// unfilled is wider than what each fills in, so that it also finds {{result.items[0]}} and {{order id}}.
	unfilled       = regexp.MustCompile(`\{\{\s*[\pL_][^{}"\n]*\}\}`)
	unfilledResult = regexp.MustCompile(`^\{\{\s*result\b`)
	// aboutPath finds a text or a pattern that begins with a method or a path. Any other may be about a query.
	aboutPath = regexp.MustCompile(`^(?:\(\?\w+\))?[\^ (?:]*(?:\\?/|[a-zA-Z]+ /|(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b)`)
)

// A place is where a matcher stands in a turn.
type place struct {
	at path
	// negative is true where a match counts against the turn: under not, or in a forbidden step. Two of those cancel out.
	negative bool
	// mayLack is true where there may be no text at all, as for an error or a key. To ask for any text is then a check.
	mayLack bool
}

// inside gives the place of a matcher's parts.
func (p place) inside(m *Matcher) place {
	if m.How == "not" {
		p.negative = !p.negative
	}
	p.mayLack = false
	return p
}

func (t turnCheck) matcher(m *Matcher, p place) {
	if m == nil {
		return
	}
	for _, part := range m.Parts {
		t.matcher(part, p.inside(m))
	}
	for _, argument := range m.Command {
		t.text(argument, p)
	}
	if slices.Contains(valueMatchers, m.How) {
		t.items(m, p)
		t.value(m.Value, p)
		return
	}
	if m.How == "all" && admitNone(m.Parts) {
		t.refusef(p.at, "no number is %s; swap the bounds, or put them under any", m)
	}
	if _, isNumber := Number(m.Text); m.IsBound() && !isNumber && !t.isSaved(m.Text) {
		t.refusef(p.at, "%s takes a number, and nothing fills in %s", m.How, m.Text)
		return
	}
	t.text(m.Text, p)
	if m.How == "matches" {
		t.pattern(m.Text, p)
	}
}

// items refuses not, all or any around the keys of an item. They would be read as a key, which no item has.
func (t turnCheck) items(m *Matcher, p place) {
	object, _ := m.Value.(map[string]any)
	for _, key := range []string{"not", "all", "any"} {
		if m.How != "json" && len(object) == 1 && object[key] != nil {
			t.refusef(p.at, "%s takes matchers; put an item's keys under json, as in {%s: {not: {json: {owner: alice}}}}", key, m.How)
		}
	}
}

// value checks the texts and the matchers inside args or json.
func (t turnCheck) value(value any, p place) {
	p.mayLack = true
	switch value := value.(type) {
	case *Matcher:
		t.matcher(value, p)
	case string:
		t.text(value, p)
	case []any:
		for _, item := range value {
			t.value(item, p)
		}
	case map[string]any:
		for _, key := range sortedKeys(value) {
			t.text(key, p)
			t.value(value[key], p)
		}
	}
}

func (t turnCheck) pattern(pattern string, p place) {
	switch {
	case p.mayLack && isWildcard(pattern):
	case matchesEveryText(pattern):
		t.refusef(p.at, "the pattern %q matches any text; look for an empty alternative, or a * that should be a +", pattern)
	case matchesNoText(pattern):
		t.refusef(p.at, `the pattern %q matches no text; write \$ and \^ for those signs themselves`, pattern)
	}
}

// text refuses a placeholder that nothing has filled in. An application's own template may leak, so a check may look for that.
func (t turnCheck) text(text string, p place) {
	for _, found := range unfilled.FindAllString(text, -1) {
		literally := regexp.QuoteMeta(found)
		switch {
		case unfilledResult.MatchString(found):
			t.refusef(p.at, "%s is filled in only in a model's reply; write the text that you expect, or matches: '%s' for those very signs", found, literally)
			return
		case p.negative && !t.isSaved(found) && !strings.Contains(t.worldText(), found):
			const advice = "give the case a table under each, save that value, or write"
			t.refusef(p.at, "nothing fills in %s%s; %s matches: '%s' for those very signs", found, couldNeverFail, advice, literally)
			return
		}
	}
}

// routed refuses a forbidden request that none of an API's routes would answer.
func (t turnCheck) routed(api string, m *Matcher, p place) {
	for _, part := range m.Parts {
		t.routed(api, part, p.inside(m))
	}
	routes := sortedKeys(t.HTTP[api].Routes)
	if !p.negative || !m.IsPositive() || slices.ContainsFunc(routes, t.withAnySaved(m).mayDescribe) {
		return
	}
	t.refusef(p.at, "%s has no route for %s%s%s\nMend the request, or add its route under http", api, m, couldNeverFail, t.amongNames(m.Text, routes))
}

// mayDescribe is false for a text, contains or matches that no request of a route could satisfy.
func (m *Matcher) mayDescribe(route string) bool {
	written, _, _ := strings.Cut(route, "?")
	if m.How == "" {
		wanted, _, _ := strings.Cut(m.Text, "?")
		return decoded(wanted) == decoded(written)
	}
	hasAlternativeForQuery := strings.Contains(m.Text, "|") && strings.Contains(m.Text, "=")
	if !aboutPath.MatchString(m.Text) || hasAlternativeForQuery {
		return true
	}
	pattern := m.Pattern
	if m.How == "contains" {
		pattern = regexp.MustCompile(regexp.QuoteMeta(m.Text))
	}
	method, resource, _ := strings.Cut(decoded(written), " ")
	encoded := method + " " + (&url.URL{Path: resource}).EscapedPath()
	return matchesRoute(pattern, written) || matchesRoute(pattern, decoded(written)) || matchesRoute(pattern, encoded)
}

func decoded(request string) string {
	if plain, err := url.PathUnescape(request); err == nil {
		return plain
	}
	return request
}
