// Package selection decides which specs a run has, before any target is opened.
package selection

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// Description is part of what --focus matches, so it names no area.
const Description = "KAOS"

// Slow labels the specs that wait a minute.
const Slow = "slow"

// OnRequest are the labels of specs that a run has only if its label filter names the label, or its focus picks them.
var OnRequest = []string{Slow, report.Pinned}

// Contract is the filter of a default run. It holds beside a focus too.
const Contract = "!" + Slow + " && !" + report.Pinned

// A Spec is one entry of the catalogue.
type Spec struct {
	Text   string   `json:"text"`
	Labels []string `json:"labels"`
	// Container is the text of the outermost container, which a shard keeps whole.
	Container string `json:"-"`
	Location  string `json:"-"`
	Ordered   bool   `json:"-"`
	Chosen    bool   `json:"-"`
	Pending   bool   `json:"-"`
}

// A Selection is every spec, with those that the filters let run.
type Selection struct {
	Specs    []Spec
	Warnings []string
}

var (
	labelPatterns = regexp.MustCompile(`/[^/]*/`)
	labelWords    = regexp.MustCompile(`[^&|!,()]+`)
)

// vet makes a configuration safe to run, and refuses what could hide a failure.
// Ginkgo would panic or exit in each process on a filter that it cannot read.
func vet(config *types.SuiteConfig) (problems error) {
	refuse := func(format string, args ...any) { problems = errors.Join(problems, fmt.Errorf(format, args...)) }
	for _, patterns := range []*[]string{&config.FocusStrings, &config.SkipStrings} {
		if _, err := regexp.Compile(strings.Join(*patterns, "|")); err != nil {
			refuse(`FOCUS, --focus and --skip are regular expressions: %w; put \ before a character that stands for itself`, err)
			*patterns = nil
		}
	}
	if _, err := types.ParseLabelFilter(config.LabelFilter); err != nil {
		refuse("LABEL or --label-filter: %q is no filter; write one like 'core && !real-model'", config.LabelFilter)
		config.LabelFilter = ""
	}
	if config.FlakeAttempts > 1 {
		refuse("--flake-attempts would hide a spec's first failure; leave it out, or use --repeat to look for an unsteady spec")
	}
	return problems
}

// leaveOutUnrequested narrows the label filter by each label of OnRequest that it does not name, unless there is a focus.
func leaveOutUnrequested(config *types.SuiteConfig) {
	if strings.Join(config.FocusStrings, "") != "" {
		return
	}
	for _, label := range OnRequest {
		if !slices.Contains(namedLabels(config.LabelFilter), label) {
			config.LabelFilter = both(config.LabelFilter, "!"+label)
		}
	}
}

// both joins two label filters, of which the first may be empty.
func both(filter, other string) string {
	if strings.TrimSpace(filter) == "" {
		return other
	}
	return "(" + filter + ") && " + other
}

func namedLabels(filter string) (labels []string) {
	for _, word := range labelWords.FindAllString(labelPatterns.ReplaceAllString(filter, ""), -1) {
		if word = strings.ToLower(strings.TrimSpace(word)); word != "" {
			labels = append(labels, word)
		}
	}
	return labels
}

// Preview lists the plan's specs under a configuration that Configure has made. It forgets top-level set-up nodes.
func (p Plan) Preview(config types.SuiteConfig) (s Selection, err error) {
	preview := ginkgo.PreviewSpecs(Description, config)
	labels := slices.Clone(OnRequest)
	for _, reported := range p.SpecsIn(preview) {
		spec := specOf(reported)
		s.Specs = append(s.Specs, spec)
		labels = append(labels, spec.Labels...)
	}
	slices.SortFunc(s.Specs, func(a, b Spec) int { return strings.Compare(a.Text, b.Text) })
	labels = slices.Compact(slices.Sorted(slices.Values(labels)))

	for _, named := range namedLabels(config.LabelFilter) {
		isNamed := func(label string) bool { return strings.EqualFold(label, named) }
		if named != declaredLabel && named != p.otherKind() && !slices.ContainsFunc(labels, isNamed) {
			s.Warnings = append(s.Warnings, fmt.Sprintf("no spec has the label %q", named))
		}
	}
	for i := 1; i < len(s.Specs); i++ {
		if s.Specs[i].Text == s.Specs[i-1].Text {
			return s, fmt.Errorf("two specs have the text %q, so one's verdict would hide the other's; rename one", s.Specs[i].Text)
		}
	}
	if preview.SuiteHasProgrammaticFocus {
		return s, errors.New("a spec is marked with FIt or Focus, which leaves out all others; remove the mark, and use --focus")
	}
	isOfThisKind := func(spec Spec) bool { return !slices.Contains(spec.Labels, p.otherKind()) }
	if s.Specs != nil && !slices.ContainsFunc(s.Specs, isOfThisKind) {
		return s, fmt.Errorf("no spec passed, so this run shows nothing: every case is %s, and --live decides the kind of run", p.otherKind())
	}
	if len(s.Chosen()) == 0 {
		return s, fmt.Errorf("no spec passed, so this run shows nothing: the filters match no spec. "+
			"The focus tells upper from lower case, a %s spec needs that label in the filter, and the labels are %s",
			strings.Join(OnRequest, " or "), strings.Join(labels, ", "))
	}
	return s, nil
}

// Chosen lists the specs that run.
func (s Selection) Chosen() []Spec {
	return slices.DeleteFunc(slices.Clone(s.Specs), func(spec Spec) bool { return !spec.Chosen })
}

// Texts lists the texts of the specs that run.
func (s Selection) Texts() (texts []string) {
	for _, spec := range s.Chosen() {
		texts = append(texts, spec.Text)
	}
	return texts
}

// Labels lists the labels of the specs that run.
func (s Selection) Labels() (labels []string) {
	for _, spec := range s.Chosen() {
		labels = append(labels, spec.Labels...)
	}
	return slices.Compact(slices.Sorted(slices.Values(labels)))
}

// Has reports whether any spec has that text.
func (s Selection) Has(text string) bool {
	_, found := slices.BinarySearchFunc(s.Specs, text, func(spec Spec, text string) int { return strings.Compare(spec.Text, text) })
	return found
}

// Focus is the regular expression for exactly one spec. It is one line of printable characters, so that it can be pasted.
func Focus(text string) string {
	var pattern strings.Builder
	for _, c := range regexp.QuoteMeta(Description + " " + text) {
		if unicode.IsPrint(c) {
			pattern.WriteRune(c)
		} else {
			fmt.Fprintf(&pattern, `\x{%x}`, c)
		}
	}
	return "^" + pattern.String() + "$"
}
