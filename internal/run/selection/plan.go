package selection

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// recorded has the seconds of each outermost container. make durations writes it.
//
//go:embed durations.json
var recorded []byte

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
	// Command is how a user runs the specs again. Whole is true where no filter can be added to it.
	Command []string
	Whole   bool
	// UsersOwn is true for scenarios, and Live if their models are real.
	UsersOwn, Live bool
}

// ErrLost says that specs were asked for by texts that none has.
var ErrLost = errors.New("these specs were red, and no spec has their text now; run all specs")

// Configure gives Ginkgo the plan's filters, and refuses those that are not safe to run.
func (p Plan) Configure(c *types.SuiteConfig) error {
	c.LabelFilter, c.FocusStrings, c.SkipStrings, c.FocusFiles, c.SkipFiles = p.Labels, p.Focus, p.Skip, p.FocusFiles, p.SkipFiles
	if p.Texts != nil {
		c.LabelFilter, c.FocusStrings = "", exactly(p.Texts)
	} else if len(p.Focus) == 0 {
		c.FocusStrings = exactly(p.Only)
	}
	if p.UsersOwn { // a user's tag may be any word
		return prepare(c, nil)
	}
	return prepare(c, OnRequest)
}

func exactly(texts []string) (focus []string) {
	for _, text := range texts {
		focus = append(focus, Focus(text))
	}
	return focus
}

// Choose lists the registered specs under the plan's configuration, and completes the plan.
func (p *Plan) Choose(config types.SuiteConfig) (Selection, error) {
	s, err := Preview(config)
	if p.Lost = slices.DeleteFunc(slices.Clone(p.Only), s.Has); len(p.Lost) > 0 && len(p.Lost) == len(p.Only) {
		return s, fmt.Errorf("%w: %q", ErrLost, p.Lost)
	} else if err != nil || p.Only == nil && p.Shard == "" {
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
	if p.Texts = s.Texts(); p.Texts == nil {
		err = errors.New("--failed or --shard leaves no spec of those that the filters choose; use fewer shards, or no filter")
	}
	return s, err
}

// keepShard deals the containers out, the longest first and each to the shard that has least.
func (s *Selection) keepShard(shard string) error {
	first, second, _ := strings.Cut(shard, "/")
	part, _ := strconv.Atoi(first)
	parts, _ := strconv.Atoi(second)
	if part < 1 || part > parts || parts > report.MaxShards || shard != fmt.Sprint(part, "/", parts) {
		return fmt.Errorf("--shard %q is not like 2/3: part 2 of 3, of at most %d", shard, report.MaxShards)
	}
	var known map[string]float64
	if err := json.Unmarshal(recorded, &known); err != nil {
		return err
	}
	sizes, seconds := map[string]float64{}, map[string]float64{}
	for _, spec := range s.Specs {
		sizes[spec.Container]++
	}
	for _, spec := range s.Chosen() {
		seconds[spec.Container] += cmp.Or(known[spec.Container]/sizes[spec.Container], 1)
	}
	loads, mine := make([]float64, parts), map[string]bool{}
	for _, container := range slices.SortedFunc(maps.Keys(seconds), func(a, b string) int { return cmp.Or(cmp.Compare(seconds[b], seconds[a]), cmp.Compare(a, b)) }) {
		least := slices.Index(loads, slices.Min(loads))
		loads[least], mine[container] = loads[least]+seconds[container], least == part-1
	}
	for i, spec := range s.Specs {
		s.Specs[i].Chosen = spec.Chosen && mine[spec.Container]
	}
	return nil
}

// Groups counts what can run side by side: each ordered container, and each spec outside one.
func (s Selection) Groups() int {
	groups := map[string]bool{}
	for _, spec := range s.Chosen() {
		if spec.Ordered {
			spec.Text = spec.Container
		}
		groups[spec.Text] = true
	}
	return len(groups)
}
