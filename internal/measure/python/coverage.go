package python

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

//go:embed report_coverage.py
var coverageProgram string

// Coverage is the content of coverage.json. It counts the statements inside functions.
type Coverage struct {
	Percent  float64 `json:"percent"`
	Packages []Share `json:"packages"`
	Files    []Share `json:"files"`
}

// A Share is how much of a file or a package ran.
type Share struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

// Cover compares a trace with the source, and writes coverage.py's HTML to a folder.
func Cover(ctx context.Context, trace *Trace, source, html string, progress io.Writer) (coverage Coverage, err error) {
	err = python(ctx, "coverage", progress, trace.Lines(), &coverage, coverageProgram, source, html)
	return coverage, err
}

// python runs a program of ours in a pinned list's environment, with JSON in and out.
func python(ctx context.Context, pins string, progress io.Writer, in, out any, program string, args ...string) error {
	cache, err := tools.Open(progress)
	if err != nil {
		return err
	}
	prefix, err := cache.Install(ctx, pins)
	if err != nil {
		return err
	}
	input, _ := json.Marshal(in) // numbers and texts
	var output, complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, prefix.Bin("python"), append([]string{"-I", "-c", program}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &output, &complaints
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the %s program failed: %w\n%s", pins, err, &complaints)
	}
	return json.Unmarshal(output.Bytes(), out)
}
