package pages

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

var (
	frontMatter = regexp.MustCompile(`\A---[ \t]*\n(?:.*\n)*?jupyter:`)
	// fenceLanguage also takes the forms of documentation sites, such as Bash, bash{1} and {.bash}.
	fenceLanguage = regexp.MustCompile(`(?i)^[{.]*(bash|python)(?:[{}:,]\S*)?(\s|$)`)
	command       = regexp.MustCompile(`(?m)^\s*[^#\s]`)
	deepNesting   = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){101}`)
)

// endOfFence checks a fence's last status, which set -e passes over after "&&" and "!".
const endOfFence = `_status=$?; [ $_status = 0 ] || { echo "the fence that ends on line $LINENO failed with status $_status" >&2; exit $_status; }`

// A Page is a Markdown file with something to run.
type Page struct {
	// Name is its path inside its folder.
	Name string
	// Notebook is true for a page with jupytext front matter.
	Notebook bool

	source []byte
	script string
}

// Find lists the runnable pages under a folder.
func Find(folder fs.FS) (pages []Page, err error) {
	pages, _, err = Sort(folder)
	return pages, err
}

// Sort gives the runnable pages under a folder, and the names of those that have nothing to run.
func Sort(folder fs.FS) (pages []Page, idle []string, err error) {
	err = walk(folder, func(path string, info fs.FileInfo) error {
		hidden := strings.HasPrefix(path, ".") || strings.Contains(path, "/.")
		if hidden || !info.Mode().IsRegular() || !slices.Contains([]string{".md", ".markdown"}, strings.ToLower(filepath.Ext(path))) {
			return nil
		}
		file, err := folder.Open(path)
		if err != nil {
			return err
		}
		source, err := textfile.From(file, path, textfile.MaxBytes)
		if err != nil {
			return err
		} else if deepNesting.Match(source) {
			return fmt.Errorf("%s nests quotes or lists more than 100 levels deep", path)
		}
		if page, runnable := parse(path, source); runnable {
			pages = append(pages, page)
		} else {
			idle = append(idle, path)
		}
		return nil
	})
	return pages, idle, err
}

// parse joins the bash fences into one script, in which each command keeps its line number.
// A notebook gets each fence's language in the one spelling that jupytext knows.
func parse(name string, source []byte) (page Page, runnable bool) {
	header, _, _ := bytes.Cut(bytes.TrimSpace(source), []byte("\n---"))
	page = Page{Name: name, Notebook: frontMatter.Match(header)}
	lines := strings.Split(string(source), "\n")
	script, lastOpening := make([]string, len(lines)+1), 0
	position, number := 0, 0
	lineAt := func(offset int) int {
		number, position = number+bytes.Count(source[position:offset], []byte("\n")), offset
		return number
	}
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	_ = ast.Walk(blocks.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		fence, isFence := node.(*ast.FencedCodeBlock)
		if !isFence || !entering || fence.Info == nil || !command.Match(fence.Lines().Value(source)) {
			return ast.WalkContinue, nil
		}
		match := fenceLanguage.FindStringSubmatch(string(fence.Info.Segment.Value(source)))
		if match == nil {
			return ast.WalkContinue, nil
		}
		language, opening := strings.ToLower(match[1]), lineAt(fence.Info.Segment.Start)
		lines[opening] = strings.Replace(lines[opening], match[0], language+match[2], 1)
		if runnable = runnable || page.Notebook || language == "bash"; language == "bash" {
			for i, line := range fence.Lines().Sliced(0, fence.Lines().Len()) {
				script[opening+1+i] = strings.TrimSuffix(string(line.Value(source)), "\n")
			}
			script[opening+1+fence.Lines().Len()], lastOpening = endOfFence, opening
		}
		return ast.WalkContinue, nil
	})
	script[lastOpening] = `: >"$_last_fence"`
	page.source, page.script = []byte(strings.TrimSpace(strings.Join(lines, "\n"))+"\n"), strings.Join(script, "\n")
	return page, runnable
}
