package write

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

// maxBrackets is how many are tried as the end of a list. The others stand in comments after it.
const maxBrackets = 10

var (
	// lineBreak has all that the YAML library counts.
	lineBreak   = regexp.MustCompile(`\r\n|[\n\r\x{85}\x{2028}\x{2029}]`)
	lineEnd     = regexp.MustCompile(`\r\n|\n|\r`)
	itemStart   = regexp.MustCompile(`^( *)-(\s|$)`)
	documentEnd = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
)

// A layout is where a scenario's list of cases stands in the file's text.
type layout struct {
	text string
	// starts has the offset of each line, and last the text's length.
	starts []int
	list   *yaml.Node
	// next is what is written after the list, or nil.
	next *yaml.Node
}

// newLayout takes the cases as they were written out, which still have the list's position.
func newLayout(text string, document, cases *yaml.Node) layout {
	l := layout{text: text, starts: []int{0}}
	for _, at := range lineBreak.FindAllStringIndex(text, -1) {
		l.starts = append(l.starts, at[1])
	}
	l.starts = append(l.starts, len(text))

	var last *yaml.Node
	passed := false
	eachNode(document, func(node *yaml.Node) {
		if l.list == nil && node.Kind == yaml.SequenceNode && node.Line == cases.Line && node.Column == cases.Column {
			l.list = node
			eachNode(node, func(inner *yaml.Node) { last = inner })
		}
		if passed && l.next == nil {
			l.next = node
		}
		passed = passed || node == last
	})
	return l
}

// line counts from 1, as nodes do.
func (l layout) line(number int) string { return l.text[l.starts[number-1]:l.starts[number]] }

// insertions gives the ways to add an item, the best first. Not each of them is right.
func (l layout) insertions(added *yaml.Node, asItem string) ([]textfile.Insertion, error) {
	if l.list == nil || len(l.list.Content) == 0 {
		return nil, nil
	}
	if l.list.Style&yaml.FlowStyle == 0 {
		return l.inBlock(asItem), nil
	}
	eachNode(added, func(node *yaml.Node) { // as in JSON, which the file may be
		if node.Kind != yaml.ScalarNode {
			node.Style = yaml.FlowStyle
		} else if node.ShortTag() == "!!str" {
			node.Style = yaml.DoubleQuotedStyle
		}
	})
	inBraces, err := encode(added)
	return l.inBrackets(strings.TrimSpace(inBraces)), err
}

// endLine is the number of the first line that cannot belong to the list.
func (l layout) endLine() int {
	if l.next != nil {
		return l.next.Line
	}
	number := l.list.Line + 1
	for number < len(l.starts) && !documentEnd.MatchString(l.line(number)) {
		number++
	}
	return number
}

func (l layout) inBlock(item string) (ways []textfile.Insertion) {
	first := l.list.Content[0].Line
	for first > 1 && !itemStart.MatchString(l.line(first)) {
		first--
	}
	indent := indentOf(l.line(first))
	newline := cmp.Or(lineEnd.FindString(l.text), "\n")
	var lines strings.Builder
	for line := range strings.Lines(item) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			lines.WriteString(indent + line)
		}
		lines.WriteString(newline)
	}

	end := l.endLine()
	tight := end
	for tight-1 > first && isAboutWhatFollows(l.line(tight-1), indent) {
		tight--
	}
	// Blank lines may belong to the last text of the last case. If the file ends inside that, even a line end would change it.
	for _, number := range []int{tight, end, first} {
		way := textfile.Insertion{At: l.starts[number-1], Text: lines.String()}
		if way.At == len(l.text) && !strings.HasSuffix(l.text, "\n") && !strings.HasSuffix(l.text, "\r") {
			way.Text = newline + way.Text
		}
		ways = append(ways, way)
	}
	return ways
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

// isAboutWhatFollows is true for a blank line, and for a comment that stands no deeper than the items' dashes.
func isAboutWhatFollows(line, indent string) bool {
	content := strings.TrimSpace(line)
	return content == "" || strings.HasPrefix(content, "#") && len(indentOf(line)) <= len(indent)
}

func (l layout) inBrackets(item string) (ways []textfile.Insertion) {
	end := l.starts[l.endLine()-1]
	if l.next != nil {
		for range l.next.Column - 1 {
			_, size := utf8.DecodeRuneInString(l.text[end:])
			end += size
		}
	}
	for range maxBrackets {
		if end = strings.LastIndex(l.text[:end], "]"); end < 0 {
			break
		}
		afterLastItem := len(strings.TrimRight(l.text[:end], " \t\r\n"))
		for _, at := range []int{afterLastItem, end} { // a comment may follow the last item, and so may a comma
			ways = append(ways, textfile.Insertion{At: at, Text: ", " + item}, textfile.Insertion{At: at, Text: " " + item})
		}
	}
	return ways
}
