// Package examples runs Markdown pages as programs.
package examples

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/kaos-acceptance/kaos-acceptance/internal/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

//go:embed run_notebook.py
var notebookRunner string

// failFast makes any failing command end a script and name its line. The runner for notebooks uses it too.
const failFast = `set -Eeo pipefail; trap 'echo "line $LINENO failed with status $?: $BASH_COMMAND" >&2' ERR; `

var (
	frontMatter = regexp.MustCompile(`(?s)\A---\n(.*?\n)---\n`)
	usesCluster = regexp.MustCompile(`\b(kubectl|kaos)\b`)
)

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
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || !strings.EqualFold(filepath.Ext(path), ".md"):
			return nil
		}
		source, err := fs.ReadFile(folder, path)
		if page := parse(path, source); page.Notebook || page.script != "" {
			pages = append(pages, page)
		}
		return err
	})
	return pages, err
}

func parse(name string, source []byte) Page {
	source = bytes.ReplaceAll(bytes.TrimPrefix(source, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	header := frontMatter.Find(source)
	return Page{Name: name, source: source, Notebook: bytes.Contains(header, []byte("\njupyter:")), script: bashFences(source)}
}

// bashFences joins the bash fences into one script, in which each command keeps its line number.
func bashFences(source []byte) string {
	var script strings.Builder
	written := 0
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if fence, ok := node.(*ast.FencedCodeBlock); ok && entering && string(fence.Language(source)) == "bash" {
			for i := range fence.Lines().Len() {
				line := fence.Lines().At(i)
				number := bytes.Count(source[:line.Start], []byte("\n"))
				script.WriteString(strings.Repeat("\n", number-written))
				script.Write(bytes.TrimSuffix(line.Value(source), []byte("\n")))
				written = number
			}
		}
		return ast.WalkContinue, nil
	})
	return script.String()
}

// A Setting is what a page runs with.
type Setting struct {
	// Dir is a scratch folder, and the page's working folder.
	Dir string
	// Env is added to the user's environment.
	Env      []string
	Limit    time.Duration
	Progress io.Writer
}

// command installs the programs that the page needs and that are not on PATH, and writes its script.
func (p Page) command(ctx context.Context, setting Setting) (*exec.Cmd, error) {
	cache, err := tools.Open(setting.Progress)
	if err != nil {
		return nil, err
	}
	path := filepath.SplitList(os.Getenv("PATH"))
	for program, pins := range map[string]string{"kubectl": "kubectl", "kaos": "kaos-cli"} {
		if _, err := exec.LookPath(program); err != nil && usesCluster.Match(p.source) {
			prefix, err := cache.Install(ctx, pins)
			if err != nil {
				return nil, err
			}
			path = append(path, prefix.BinDir())
		}
	}

	file := filepath.Join(setting.Dir, "."+filepath.Base(p.Name))
	cmd, content := exec.Command("bash", file), []byte(failFast+p.script+"\n")
	if p.Notebook {
		jupytext, err := cache.Install(ctx, "jupytext")
		if err != nil {
			return nil, err
		}
		cmd, content = exec.Command(jupytext.Bin("python"), "-u", "-c", notebookRunner, file, failFast), p.source
	}
	cmd.Dir = setting.Dir
	cmd.Env = slices.Concat(os.Environ(), setting.Env, []string{
		"PATH=" + strings.Join(path, string(filepath.ListSeparator)), "IPYTHONDIR=" + filepath.Join(setting.Dir, ".ipython"),
	})
	return cmd, os.WriteFile(file, content, 0o600)
}

// Run runs the page. An error ends with its last output, which names the failing line or cell.
func (p Page) Run(ctx context.Context, setting Setting) error {
	cmd, err := p.command(ctx, setting)
	if err != nil {
		return err
	}
	log := filepath.Join(setting.Dir, ".output")
	process, err := supervisor.StartLogged(cmd, log)
	if err != nil {
		return err
	}
	defer process.Kill()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(setting.Limit):
		return fmt.Errorf("%s passed its time limit of %s. Its output ends:\n%s", p.Name, setting.Limit, supervisor.Tail(log))
	case <-process.Done():
	}
	if process.ExitCode() != 0 {
		return fmt.Errorf("%s failed. Its output ends:\n%s", p.Name, supervisor.Tail(log))
	}
	return nil
}
