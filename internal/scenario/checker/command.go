package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// maxOutput is how much is kept of each of a program's two outputs.
const maxOutput = 1 << 20

// stackTrace finds the crash of a program whose errors go to its standard output: Python's, Node's or Java's, and Ruby's.
var stackTrace = regexp.MustCompile(`(?m)^Traceback \(most recent call last\)|^\s*File ".+", line \d+|^\s+at .+:\d+\)?$|^\S+:\d+:in `)

// run asks a user's program.
func (c *check) run(ctx context.Context, q question) opinion {
	steps := []report.Call{}
	for _, step := range c.Steps {
		steps = append(steps, step.Call)
	}
	argv := q.matcher.Command
	var stdout, stderr output
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Dir = c.Folder
	program.WaitDelay = time.Second
	program.Stdin = strings.NewReader(format.JSON(fields{"text": q.text, "steps": steps}))
	program.Stdout = &stdout
	program.Stderr = &stderr

	err := program.Run()
	if err == nil {
		return opinion{holds: true}
	}
	said := ending(stdout.text() + "\n" + stderr.text())
	exit, ended := errors.AsType[*exec.ExitError](err)
	if !ended || !exit.Exited() {
		return opinion{err: fmt.Errorf("%q gave no verdict: %w %s", argv, cmp.Or(ctx.Err(), err), said)}
	}
	// Most runtimes exit with 1 when they crash. Where a "no" passes, it must be a clean one.
	isClean := exit.ExitCode() == 1 && stderr.text() == "" && !stackTrace.Match(stdout.kept)
	if q.negated && !isClean {
		const rule = "to say no under not or never, a program exits with 1 and writes nothing to its standard error"
		return opinion{err: fmt.Errorf("%s; this one may have crashed, and exited with %d: %s", rule, exit.ExitCode(), said)}
	}
	return opinion{reason: fmt.Sprintf("%q exited with %d: %s", argv, exit.ExitCode(), said)}
}

// ending keeps the last words of a long output, which is where a traceback has its cause.
func ending(text string) string {
	text = strings.TrimSpace(redact.Text(text))
	if len(text) <= shownBytes {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-shownBytes:], "")
}

// An output keeps the first maxOutput bytes that a program writes.
type output struct{ kept []byte }

func (o *output) Write(data []byte) (int, error) {
	room := maxOutput - len(o.kept)
	o.kept = append(o.kept, data[:min(room, len(data))]...)
	return len(data), nil
}

func (o *output) text() string { return strings.TrimSpace(string(o.kept)) }
