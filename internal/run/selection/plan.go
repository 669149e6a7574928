package selection

import (
	"errors"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// A Choice says which specs a run is to have. run.json records it.
type Choice struct {
	report.Selection
	// Shard is "i/n", or "".
	Shard string
}

// Filters gives the choice that Ginkgo's own flags make.
func Filters(c types.SuiteConfig) Choice {
	given := func(patterns []string) []string {
		return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return pattern == "" })
	}
	return Choice{Selection: report.Selection{
		Labels: c.LabelFilter, Focus: given(c.FocusStrings), Skip: given(c.SkipStrings), FocusFiles: c.FocusFiles, SkipFiles: c.SkipFiles,
	}}
}

// A Plan is a choice as the run's processes get it.
type Plan struct {
	Choice
	// Texts lists the specs, where Ginkgo's filters cannot. Lost are those of Only that no spec has.
	Texts, Lost []string
	// Command is how a user runs the specs again. It is nil under Ginkgo's own command.
	Command []string
	// Declared is true if the specs are a source's, and not the program's own.
	Declared bool
	Traits
}

// Traits are what a run must know of a source's specs.
type Traits struct {
	// Whole is true where they run only together, so that no filter can be added to their command.
	Whole bool
	// Live is true if their models are real.
	Live bool
}

// The labels of a source's specs that only one kind of run has. A user's tag has no space, so it is never one of them.
const (
	OnlyScripted = "only scripted"
	OnlyLive     = "only live"
)

// otherKind is the label of the specs that the run leaves out.
func (t Traits) otherKind() string {
	if t.Live {
		return OnlyScripted
	}
	return OnlyLive
}

// ErrLost says that specs were asked for by texts that none has.
var ErrLost = errors.New("these specs were red, and no spec has their text now; run all specs")

// Configure gives Ginkgo the plan's filters, and refuses those that are not safe to run.
func (p Plan) Configure(c *types.SuiteConfig) error {
	c.LabelFilter = p.Labels
	c.FocusStrings, c.SkipStrings = p.Focus, p.Skip
	c.FocusFiles, c.SkipFiles = p.FocusFiles, p.SkipFiles
	if p.Texts != nil {
		c.LabelFilter, c.FocusStrings = "", exactly(p.Texts)
	} else if len(p.Focus) == 0 {
		c.FocusStrings = exactly(p.Only)
	}
	problems := vet(c)
	if p.Declared {
		c.LabelFilter = both(c.LabelFilter, declaredLabel+" && !"+p.otherKind())
	} else { // a user's tag may be any word, so only ours have a meaning
		leaveOutUnrequested(c)
	}
	return problems
}

func exactly(texts []string) (focus []string) {
	for _, text := range texts {
		focus = append(focus, Focus(text))
	}
	return focus
}

// Choose lists the registered specs under the plan's configuration, and completes the plan.
func (p *Plan) Choose(config types.SuiteConfig) (Selection, error) {
	s, err := p.Preview(config)
	p.Lost = slices.DeleteFunc(slices.Clone(p.Only), s.Has)
	if len(p.Lost) > 0 && len(p.Lost) == len(p.Only) {
		return s, fmt.Errorf("%w: %q", ErrLost, p.Lost)
	}
	if err != nil || p.Only == nil && p.Shard == "" {
		return s, err
	}
	for i, spec := range s.Specs {
		s.Specs[i].Chosen = spec.Chosen && (p.Only == nil || slices.Contains(p.Only, spec.Text))
	}
	if p.Shard != "" {
		if err := s.keepShard(p.Shard); err != nil {
			return s, err
		}
	}
	p.Texts = s.Texts()
	if p.Texts == nil {
		err = errors.New("--failed or --shard leaves no spec of those that the filters choose; use fewer shards, or no filter")
	}
	return s, err
}

// Groups counts what can run side by side: each ordered container, and each spec outside one.
func (s Selection) Groups() int {
	groups := map[string]bool{}
	for _, spec := range s.Chosen() {
		if spec.Ordered {
			groups[spec.Container] = true
		} else {
			groups[spec.Text] = true
		}
	}
	return len(groups)
}
