package python

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

//go:embed draw_mutants.py
var drawProgram string

// A Mutant is one changed line, and what became of it.
type Mutant struct {
	Line
	Change string `json:"change"`
	// Verdict is report.Caught or report.Escaped, and "" for a mutant that does not import or start.
	Verdict  string   `json:"verdict"`
	CaughtBy []string `json:"caught_by"`
	// Tried is how many specs ran against it. With none, no spec reaches the line.
	Tried int `json:"tried"`
}

// A Draw is a mutant with its file's whole text, and the lines of its statement.
type Draw struct {
	Mutant
	Text        string
	First, Last int
	InFunction  bool
}

// DrawMutants gives the same mutants for the same source and seed.
func DrawMutants(ctx context.Context, source string, seed int64, count int, progress io.Writer) (drawn []Draw, err error) {
	err = python(ctx, "mutation", progress, nil, &drawn, drawProgram, source, fmt.Sprint(seed), fmt.Sprint(count))
	return drawn, err
}

// A Bench tries mutants on a sandbox, whose new pods import KAOS's code from Source.
type Bench struct {
	Source string
	// Python has the runtime's dependencies.
	Python string
	Trace  *Trace
	// Run runs specs, by their texts: all, or until the first is red.
	Run func(ctx context.Context, specs []string, untilRed bool) (report.Run, error)
}

// Detach replaces the links in Source by copies, so that no mutant reaches the installed packages.
func (b Bench) Detach() error {
	links, err := filepath.Glob(filepath.Join(b.Source, "*"))
	for _, link := range links {
		if installed, noLink := os.Readlink(link); noLink == nil {
			err = errors.Join(err, os.Remove(link), os.CopyFS(link, os.DirFS(installed)))
		}
	}
	return err
}

// Try runs the likeliest specs first, in growing batches. A spec catches the mutant if it fails its own assertion twice.
func (b Bench) Try(ctx context.Context, draw Draw) (m Mutant, err error) {
	m = draw.Mutant
	m.CaughtBy = []string{}
	original, err := os.ReadFile(filepath.Join(b.Source, m.File))
	if err != nil {
		return m, err
	}
	restore := func() error { return b.write(m.File, original) }
	defer func() { err = errors.Join(err, restore()) }()
	if err := b.write(m.File, []byte(draw.Text)); err != nil {
		return m, err
	}
	// The memory service's modules import only in its own environment. If one of them breaks, its pod does not start.
	if !draw.InFunction && !b.imports(ctx, m.File) {
		if err := restore(); err != nil || b.imports(ctx, m.File) {
			return m, err
		} else if err := b.write(m.File, []byte(draw.Text)); err != nil {
			return m, err
		}
	}

	suspects := b.Trace.Suspects(m.File, draw.First, draw.Last)
	reached := len(suspects)
	for size := 8; len(suspects) > 0; size *= 4 {
		run, err := b.run(ctx, suspects[:min(size, len(suspects))], true)
		if err != nil {
			return m, err
		}
		suspects = slices.DeleteFunc(suspects, run.Ended)
		m.Tried = reached - len(suspects)
		if catchers := run.Catchers(); catchers != nil {
			again, err := b.run(ctx, catchers, true)
			if m.CaughtBy = append(m.CaughtBy, again.Catchers()...); err != nil || len(m.CaughtBy) > 0 {
				m.Verdict = report.Caught
				return m, err
			}
		} else if startFailed(run) {
			return m, nil
		}
	}
	m.Verdict = report.Escaped
	return m, nil
}

func startFailed(run report.Run) bool {
	for _, spec := range run.Specs {
		if spec.Verdict == report.Blocked && spec.Failure != nil {
			return true
		}
	}
	return strings.Contains(run.Problem, "cannot start")
}

// write drops the file's bytecode, which Python would reuse for a text of the same size and second.
func (b Bench) write(file string, text []byte) error {
	path := filepath.Join(b.Source, file)
	compiled, err := filepath.Glob(filepath.Join(filepath.Dir(path), "__pycache__", strings.TrimSuffix(filepath.Base(path), "py")+"*"))
	for _, stale := range compiled {
		err = errors.Join(err, os.Remove(stale))
	}
	return errors.Join(err, os.WriteFile(path, text, 0o600))
}

func (b Bench) imports(ctx context.Context, file string) bool {
	module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/", ".")
	cmd := exec.CommandContext(ctx, b.Python, "-c", "import sys; __import__(sys.argv[1])", module)
	cmd.Dir = b.Source // first on the path of "python -c"
	return cmd.Run() == nil
}
