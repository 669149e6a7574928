package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const maxExpectedBytes = 16 << 10

// A Chat is a conversation that a person leads.
type Chat struct {
	To, As string
	// ReadLine gives io.EOF at the end.
	ReadLine func() (string, error)
	Out      io.Writer
}

// Aim checks the chat's agent. By default it is that of the scenario's first chat.
func (c *Chat) Aim(s *format.Scenario) error {
	for _, written := range s.Cases {
		for _, t := range written.Turns {
			if c.To == "" && t.User+t.Task != "" {
				c.To = t.To
			}
		}
	}
	if agent := s.Objects.Find(cluster.Agent, c.To); c.To == "" || !s.Deployed() && (!agent.Exists() || !agent.IsExposed()) {
		return fmt.Errorf("--to %q is no Agent of %s that can be reached%s", c.To, s.File(), mistakes.Among(c.To, s.Objects.Names(cluster.Agent)))
	}
	return nil
}

// Chat has a turn for each line, and gives them as a scenario would script them. A turn with no end is its error.
func (s *Keeper) Chat(ctx context.Context, running *runner.Runner, c Chat) (turns []format.Turn, problems error) {
	playing, err := running.Begin(ctx, unique.Text("chat"), false)
	for err == nil && ctx.Err() == nil {
		turn := format.Turn{To: c.To, As: c.As}
		if turn.User, err = c.ReadLine(); strings.TrimSpace(turn.User) == "" {
			continue
		}
		seen, playErr := playing.Play(ctx, turn)
		s.Gateway.Trace.Drain()
		var lines []string
		for _, step := range seen.Steps {
			lines = append(lines, "  "+step.String())
		}
		if lines = append(lines, c.To+": "+seen.Answer+seen.Hung); seen.Failed || seen.Hung != "" || seen.Refused != nil {
			lines = append(append(lines, running.Warnings(ctx, seen.Began)...), runner.RefusalHint(seen.Refused))
			problems = errors.New("a turn of the chat failed")
		}
		fmt.Fprintln(c.Out, strings.TrimRight(report.Printable(redact.Text(strings.Join(lines, "\n"))), "\n"))
		if playErr != nil || seen.Hung != "" {
			return turns, errors.Join(playErr, problems)
		}
		turns = append(turns, asExpected(turn, seen))
	}
	if errors.Is(err, io.EOF) || ctx.Err() != nil {
		err = nil
	}
	return turns, errors.Join(err, problems)
}

// asExpected has a turn expect the steps that it took, their results and its answer.
func asExpected(turn format.Turn, seen runner.Turn) format.Turn {
	turn.Model = seen.Replies
	if seen.Failed { // the answer then has the provider's words, which a scripted model lacks
		turn.Expect.Fails = new(true)
	} else {
		turn.Expect.Answer = exactly(seen.Answer)
	}
	for _, step := range seen.Steps {
		expected := format.Step{Agent: step.Agent, Tool: step.Tool, Delegate: step.Delegate, HTTP: step.HTTP}
		if args, _ := format.ParseJSON(string(step.Args)); step.Tool != "" {
			expected.Args, _ = args.(map[string]any)
		}
		if step.Failed {
			expected.Error = &format.Matcher{Text: step.Result}
		} else {
			expected.Result = exactly(step.Result)
		}
		if !step.FramesTurn() && !step.EndUnseen() {
			turn.Expect.Steps = append(turn.Expect.Steps, expected)
		}
	}
	return turn
}

// exactly is nil for a text that nobody would read in a scenario, or that would be taken for a placeholder.
func exactly(text string) *format.Matcher {
	if len(text) > maxExpectedBytes || strings.Contains(text, "{{") {
		return nil
	}
	return &format.Matcher{Text: text}
}
