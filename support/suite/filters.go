package suite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/support/report"
)

// dropBadFilters turns a filter that cannot be read into one error. Ginkgo would panic or exit in each process.
func dropBadFilters(config *types.SuiteConfig) (problems error) {
	for _, patterns := range []*[]string{&config.FocusStrings, &config.SkipStrings} {
		if _, err := regexp.Compile(strings.Join(*patterns, "|")); err != nil {
			problems = errors.Join(problems, fmt.Errorf(`FOCUS, --focus and --skip are regular expressions: %w; put \ before a character that stands for itself`, err))
			*patterns = nil
		}
	}
	if _, err := types.ParseLabelFilter(config.LabelFilter); err != nil {
		problems = errors.Join(problems, fmt.Errorf("LABEL or --label-filter: %q is no filter; write one like 'core && !real-model'", config.LabelFilter))
		config.LabelFilter = ""
	}
	return problems
}

func whyNothingPassed(run report.Run) string {
	const problem = "no spec passed, so this run shows nothing: "
	if run.Count(report.Filtered, "") < len(run.Specs) {
		return problem + "each one chosen is a known failure or unsupported; choose more of them"
	}
	var labels []string
	for _, spec := range run.Specs {
		labels = append(labels, spec.Labels...)
	}
	slices.Sort(labels)
	return problem + "the filters match no spec. The focus tells upper from lower case, and the labels are " + strings.Join(slices.Compact(labels), ", ")
}
