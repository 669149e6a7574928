package mutate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

var fileAndLine = regexp.MustCompile(`^(.*):(\d+)$`)

// locate gives the file and the line that a mutant changes. Where only a chart or a kustomization is known, the line is 0.
func (m mutant) locate() (file string, line int) {
	var path []any
	for _, key := range m.path() {
		path = append(path, key)
	}
	position := m.object.Position(path...)
	written := fileAndLine.FindStringSubmatch(position)
	if written == nil {
		return m.search(position)
	}
	line, _ = strconv.Atoi(written[2])
	lines := linesOf(written[1])
	if inBlock := line + m.line; m.quote != "" && inBlock <= len(lines) && strings.Contains(lines[inBlock-1], m.quote) {
		return written[1], inBlock
	}
	return written[1], line
}

// search looks through the sources of an object that was built, for the line that fits best.
func (m mutant) search(built string) (file string, line int) {
	file = built
	needle := m.path()[len(m.path())-1] + ":"
	if m.line > 0 {
		needle = m.quote
	}
	name := regexp.MustCompile(`\bname: *["']?` + regexp.QuoteMeta(m.object.GetName()) + `(["',} ]|$)`)
	kind := regexp.MustCompile(`\bkind: *["']?` + m.object.GetKind() + `\b`)
	best := 0
	for _, source := range sourcesOf(m.scenarios[0].Read) {
		for first, document := range documents(linesOf(source)) {
			isObject := slices.ContainsFunc(document, kind.MatchString) && slices.ContainsFunc(document, name.MatchString)
			at := slices.IndexFunc(document, func(text string) bool { return strings.Contains(text, needle) })
			score := 0
			switch {
			case isObject && at >= 0:
				score = 3
			case at >= 0 && m.line > 0: // a text of its own, as in a chart's values
				score = 2
			case isObject:
				score, at = 1, slices.IndexFunc(document, name.MatchString)
			}
			if score > best {
				best, file, line = score, source, first+at+1
			}
		}
	}
	return file, line
}

// documents gives each with the number of lines before it.
func documents(lines []string) func(yield func(int, []string) bool) {
	return func(yield func(int, []string) bool) {
		first := 0
		for i, line := range append(lines, "---") {
			if !strings.HasPrefix(line, "---") {
				continue
			}
			if !yield(first, lines[first:i]) {
				return
			}
			first = i + 1
		}
	}
}

func sourcesOf(read []string) (files []string) {
	for _, path := range read {
		under, _ := manifest.FilesUnder(path) // it was read a moment ago
		files = append(files, under...)
	}
	return slices.DeleteFunc(files, func(file string) bool { return !manifest.IsSource(file) && !strings.HasSuffix(file, ".py") })
}

func linesOf(file string) []string {
	text, _ := textfile.Read(file, textfile.MaxBytes) // an archive has none
	return strings.Split(string(text), "\n")
}
