package selection

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/support/report"
)

// PlanVariable names the file in which the command hands its Plan to the run's processes.
const PlanVariable = "E2E_INTERNAL_PLAN"

// recorded has the seconds of each outermost container. make durations writes it.
//
//go:embed durations.json
var recorded []byte

// A Plan narrows a run beyond Ginkgo's filters.
type Plan struct {
	// Only lists the texts of the specs to run. Nil is no limit.
	Only []string
	// Shard is "i/n", or "".
	Shard string
	// Scenarios describes the cases that take the place of the suite's specs, and Command is how to run them again.
	Scenarios json.RawMessage `json:",omitempty"`
	Command   []string
	// Upgrade describes one half of an upgrade's check, whose specs take that place too.
	Upgrade json.RawMessage `json:",omitempty"`
	// Visit is for Settings.Visit.
	Visit string
}

// ReadPlan gives the plan of the command that started this process, and applies it to the configuration.
func ReadPlan(config *types.SuiteConfig) (plan Plan, err error) {
	if path := os.Getenv(PlanVariable); path != "" {
		text, readErr := os.ReadFile(path)
		err = errors.Join(readErr, json.Unmarshal(text, &plan))
	}
	if plan.Only != nil {
		config.LabelFilter, config.FocusStrings = "", nil
		for _, text := range plan.Only {
			config.FocusStrings = append(config.FocusStrings, Focus(text))
		}
	}
	return plan, err
}

// Narrow leaves out what the plan does, and then lists the rest in it.
func (s *Selection) Narrow(plan *Plan) error {
	if plan.Only == nil && plan.Shard == "" {
		return nil
	}
	for i, spec := range s.Specs {
		s.Specs[i].Chosen = spec.Chosen && (plan.Only == nil || slices.Contains(plan.Only, spec.Text))
	}
	if plan.Shard != "" {
		if err := s.keepShard(plan.Shard); err != nil {
			return err
		}
	}
	plan.Only = nil
	for _, spec := range s.Chosen() {
		plan.Only = append(plan.Only, spec.Text)
	}
	if plan.Only == nil {
		return errors.New("--failed or --shard leaves no spec of those that the filters choose; use fewer shards, or no filter")
	}
	return nil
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
		groups[map[bool]string{true: spec.Container, false: spec.Text}[spec.Ordered]] = true
	}
	return len(groups)
}
