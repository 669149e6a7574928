package verdict

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// Merge joins the shards of one run. The result is red if a shard is missing, or if they tested different things.
func Merge(runs []report.Run) report.Run {
	first := slices.MinFunc(runs, func(a, b report.Run) int { return a.Started.Compare(b.Started) })
	merged := report.Run{Version: report.FormatVersion, Target: first.Target, Components: first.Components, Parts: first.Parts, Started: first.Started}
	merged.Selection = first.Selection
	var problems, ids []string
	specs := map[string]report.Spec{}
	for _, run := range runs {
		switch {
		case run.Problem != "" && run.Problem != nothingPassed:
			problems = append(problems, strings.TrimSpace("shard "+run.Shard)+": "+run.Problem)
		case identity(run) != identity(first) || !slices.Equal(texts(run), texts(first)):
			problems = append(problems, fmt.Sprintf("the shards' targets or suites differ: %s, and %s", identity(first), identity(run)))
		case run.Selection != nil && first.Selection != nil && filters(run) != filters(first):
			problems = append(problems, fmt.Sprintf("the shards' filters differ, so a spec may have run in none: %s, and %s", filters(first), filters(run)))
		}
		if !reflect.DeepEqual(run.Selection, first.Selection) {
			merged.Selection = nil
		}
		for _, spec := range run.Specs {
			if spec.Process > 0 { // the shards ran side by side
				spec.Process += merged.Processes
			}
			if before, seen := specs[spec.Text]; !seen || before.Verdict == report.Filtered || spec.Verdict.Red() {
				specs[spec.Text] = spec
			}
		}
		ids, merged.Notes = append(ids, run.ID), append(merged.Notes, run.Notes...)
		merged.Processes, merged.Retries, merged.Seconds = merged.Processes+run.Processes, merged.Retries+run.Retries, max(merged.Seconds, run.Seconds)
	}
	merged.ID, merged.Notes = strings.Join(ids, "+"), slices.Compact(slices.Sorted(slices.Values(merged.Notes)))
	merged.Specs = append([]report.Spec{}, slices.SortedFunc(maps.Values(specs), func(a, b report.Spec) int { return cmp.Compare(a.Text, b.Text) })...)
	merged.Problem = strings.Join(slices.Compact(append(problems, missingShards(runs, merged)...)), "\n")
	return explained(merged)
}

func texts(run report.Run) (all []string) {
	for _, spec := range run.Specs {
		all = append(all, spec.Text)
	}
	return slices.Sorted(slices.Values(all))
}

// filters leaves out the label filter of a run that may have been split by its label.
func filters(run report.Run) string {
	chosen := *run.Selection
	if run.Shard == "" {
		chosen.Labels = ""
	}
	text, _ := json.Marshal(chosen) // texts
	return string(text)
}

// identity leaves out the address, since each shard may have a cluster of its own.
func identity(run report.Run) string {
	name, _, _ := strings.Cut(run.Target, " at ")
	return fmt.Sprintf("%s (%s; %d specs)", name, run.Components, len(run.Specs))
}

func missingShards(runs []report.Run, merged report.Run) (problems []string) {
	given, total := map[string]int{}, 0
	for _, run := range runs {
		var part, parts int
		if _, err := fmt.Sscanf(run.Shard, "%d/%d", &part, &parts); err == nil {
			given[run.Shard], total = given[run.Shard]+1, max(total, min(parts, report.MaxShards))
		}
	}
	for part := 1; part <= total; part++ {
		if name := fmt.Sprintf("%d/%d", part, total); given[name] == 0 {
			problems = append(problems, "shard "+name+" is missing")
		} else if given[name] > 1 {
			problems = append(problems, "shard "+name+" is given more than once")
		}
	}
	for _, label := range report.Shards { // runs that were split by label
		if filtered := merged.Count(report.Filtered, label); total == 0 && filtered > 0 && !slices.ContainsFunc(merged.Specs, func(spec report.Spec) bool {
			return spec.Shard() == label && spec.Verdict != report.Filtered
		}) {
			problems = append(problems, "shard "+label+" is missing")
		}
	}
	return problems
}
