// Package report holds the result of a run, and writes it as run.json, junit.xml, report.html and text.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// FormatVersion is the version of run.json. It rises only when a field changes its meaning or goes.
const FormatVersion = 1

const maxBytes = 256 << 20

// A Verdict is the outcome of one spec. Only Passed is a pass.
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	KnownFailure Verdict = "known-failure"
	Unsupported  Verdict = "unsupported"
	Blocked      Verdict = "blocked"
	Filtered     Verdict = "filtered"
)

var verdicts = []Verdict{Passed, Failed, Blocked, KnownFailure, Unsupported, Filtered}

// An Outcome is what happened to a spec, before any list was applied. It is "" for one that the run never came to.
type Outcome string

// The outcomes.
const (
	Held          Outcome = "held"
	Broken        Outcome = "broken"
	SetUpFailed   Outcome = "set-up-failed"
	CleanupFailed Outcome = "cleanup-failed"
	Lacking       Outcome = "lacking"
	LeftOut       Outcome = "left-out"
)

// Pinned labels the specs of today's wording or defaults. All others are the contract.
const Pinned = "pinned"

// ScriptedModel names the one of a run's Parts that a live run lacks.
const ScriptedModel = "model"

// CaseLabel is on each case of a scenario.
const CaseLabel = "scenario"

// Shards are the labels that split the suite. Every spec has exactly one.
var Shards = []string{"core", "mcp", "multi-agent"}

// MaxShards is the most parts that --shard splits a run into.
const MaxShards = 1000

// Red is true for a verdict that fails the run.
func (v Verdict) Red() bool { return v == Failed || v == Blocked }

// A Run is the content of run.json.
type Run struct {
	Version    int            `json:"version"`
	ID         string         `json:"id"`
	Target     string         `json:"target"`
	Started    time.Time      `json:"started"`
	Seconds    float64        `json:"seconds"`
	Processes  int            `json:"processes"`
	Components component.List `json:"components"`
	// Parts are what the specs use beside KAOS's components, such as the scripted model. No rule goes by their versions.
	Parts component.List `json:"parts,omitempty"`
	// Problem is what went wrong outside any spec.
	Problem string  `json:"problem,omitempty"`
	Defect  *Defect `json:"defect,omitempty"`
	// Notes are what a reader must know beside the verdicts.
	Notes []string `json:"notes,omitempty"`
	// Retries counts the requests that were safe to repeat, and were.
	Retries int  `json:"retries,omitempty"`
	DryRun  bool `json:"dryRun,omitempty"`
	// Shard is "i/n" for a run that had only that part of the specs.
	Shard string `json:"shard,omitempty"`
	// Selection is missing from a run of an earlier release, and from merged ones whose filters differ.
	Selection *Selection `json:"selection,omitempty"`
	// Next is the command that a reader most likely wants after this run.
	Next *Next `json:"next,omitempty"`
	// Unchecked counts the scenarios' expectations that could not be seen.
	Unchecked int `json:"unchecked,omitempty"`
	// Untouched names the agents, tools and peers that no case used.
	Untouched []string `json:"untouched,omitempty"`
	// Mutants is set by the mutants command, for a team's application.
	Mutants *Survey `json:"mutants,omitempty"`
	Specs   []Spec  `json:"specs"`
}

// A Selection is the filters that a run was given.
type Selection struct {
	Labels     string   `json:"labelFilter,omitempty"`
	Focus      []string `json:"focus,omitempty"`
	Skip       []string `json:"skip,omitempty"`
	FocusFiles []string `json:"focusFile,omitempty"`
	SkipFiles  []string `json:"skipFile,omitempty"`
	// Only lists the texts of the specs to run, as --failed does. Nil is no limit.
	Only []string `json:"only,omitempty"`
}

// Narrows reports whether there is any filter.
func (s Selection) Narrows() bool {
	return s.Labels != "" || len(slices.Concat(s.Focus, s.Skip, s.FocusFiles, s.SkipFiles, s.Only)) > 0
}

// A Next is a command, with a sentence that says what it runs.
type Next struct {
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

// A Spec is the result of one spec. Its text is its identity.
type Spec struct {
	Text   string   `json:"text"`
	Labels []string `json:"labels"`
	// Group is the text of its outermost container or scenario, and Location its file and line.
	Group     string  `json:"group,omitempty"`
	Location  string  `json:"location,omitempty"`
	Process   int     `json:"process"`
	Namespace string  `json:"namespace"`
	Verdict   Verdict `json:"verdict"`
	// Outcome is missing from a run of an earlier release.
	Outcome Outcome `json:"outcome,omitempty"`
	// Real is false where the spec's subject is a stand-in. A run of the first release does not say.
	Real *bool `json:"real,omitempty"`
	// Mended marks a pass of a spec that earlier releases of KAOS are known to fail.
	Mended  bool `json:"mended,omitempty"`
	Retries int  `json:"retries,omitempty"`
	// Files are the spec's evidence, as paths from the run's folder.
	Files []string `json:"files,omitempty"`
	// Start is in seconds since the run's start.
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
	// Deployment is the seconds for which a scenario's first case waited before its Start.
	Deployment float64 `json:"deploymentSeconds,omitempty"`
	// Component is the part of KAOS that a known failure belongs to.
	Component string `json:"component,omitempty"`
	// Reason explains a verdict that is neither a pass nor a failure of its own.
	Reason      string           `json:"reason,omitempty"`
	Failure     *failure.Failure `json:"failure,omitempty"`
	Steps       []Step           `json:"steps,omitempty"`
	Exchanges   []trace.Exchange `json:"exchanges,omitempty"`
	Comparisons []Comparison     `json:"comparisons,omitempty"`
	// Notes go to the run's own.
	Notes []string `json:"notes,omitempty"`
	// Calls and Rate belong to a scenario's case. Replies has, for each turn of a live one, the real models' as YAML.
	Calls   []Call   `json:"calls,omitempty"`
	Rate    *Rate    `json:"rate,omitempty"`
	Replies []string `json:"replies,omitempty"`
	// Conversations has a case's tries, and Stubs what stood in for the team's own during them.
	Conversations []Conversation `json:"conversations,omitempty"`
	Stubs         Stubs          `json:"stubs,omitzero"`
	// Unchecked names each of a case's expectations that could not be seen, and Reasons has what its judge said.
	Unchecked []string `json:"unchecked,omitempty"`
	Reasons   []string `json:"reasons,omitempty"`
	// Used names the agents, tools and peers that a case used. The first case of a scenario lists in Offers all that there are.
	Used   []string `json:"used,omitempty"`
	Offers []string `json:"offers,omitempty"`
	// Lock belongs to the case that checks a scenario's lock file, whether that passes or fails.
	Lock *Lock `json:"lock,omitempty"`
	// Costs are what the spec has measured, with suite.RecordCost.
	Costs []Cost `json:"costs,omitempty"`
	// Pods counts the pods that the spec started, and PodWaits the starts it waited for one after another.
	Pods     int `json:"pods,omitempty"`
	PodWaits int `json:"podWaits,omitempty"`
}

// A Step is a By in a spec.
type Step struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// A Comparison is one contract's objects, as JSON.
type Comparison struct {
	Expected json.RawMessage `json:"expected"`
	Observed json.RawMessage `json:"observed"`
}

// A Defect is the fate of an injected defect.
type Defect struct {
	Name     string   `json:"name"`
	Verdict  string   `json:"verdict"`
	CaughtBy []string `json:"caught_by"`
}

// The fates of a defect.
const (
	Caught       = "caught"
	Escaped      = "escaped"
	NotTriggered = "not-triggered"
)

// Judge decides a defect's fate. Only one of the Catchers that is about its behaviour catches it.
func (r Run) Judge(name string, about *regexp.Regexp, triggers int) *Defect {
	if triggers == 0 {
		return &Defect{Name: name, Verdict: NotTriggered, CaughtBy: []string{}}
	}
	defect := &Defect{Name: name, Verdict: Escaped, CaughtBy: []string{}}
	for _, text := range r.Catchers() {
		if about.MatchString(text) {
			defect.Verdict, defect.CaughtBy = Caught, append(defect.CaughtBy, text)
		}
	}
	return defect
}

// Catchers lists the specs of the contract that failed their own assertion, and not as a list expects.
func (r Run) Catchers() (texts []string) {
	for _, spec := range r.Specs {
		ownFailure := spec.Outcome == Broken || spec.Outcome == "" && spec.Reason == "" // as an earlier release tells it
		if spec.Verdict == Failed && ownFailure && !slices.Contains(spec.Labels, Pinned) {
			texts = append(texts, spec.Text)
		}
	}
	return texts
}

// Red lists the texts of the specs that fail the run.
func (r Run) Red() (texts []string) {
	for _, spec := range r.Specs {
		if spec.Verdict.Red() {
			texts = append(texts, spec.Text)
		}
	}
	return texts
}

// Ended reports whether the spec with that text ran to its own end.
func (r Run) Ended(text string) bool {
	return slices.ContainsFunc(r.Specs, func(spec Spec) bool { return spec.Text == text && spec.Verdict != Blocked && spec.Verdict != Filtered })
}

// Shard is the spec's shard label.
func (s Spec) Shard() string {
	if i := slices.IndexFunc(s.Labels, func(label string) bool { return slices.Contains(Shards, label) }); i >= 0 {
		return s.Labels[i]
	}
	return ""
}

// IsCase is true for a case of a scenario.
func (s Spec) IsCase() bool { return slices.Contains(s.Labels, CaseLabel) }

// part is a case's scenario, or else a spec's shard.
func (s Spec) part() string {
	if s.IsCase() {
		return s.Group
	}
	return cmp.Or(s.Shard(), s.Group)
}

// Count counts the specs with a verdict, in one shard or, for "", in all.
func (r Run) Count(verdict Verdict, shard string) (count int) {
	for _, spec := range r.Specs {
		if spec.Verdict == verdict && (shard == "" || spec.Shard() == shard) {
			count++
		}
	}
	return count
}

// Green is true if something passed and nothing went wrong.
func (r Run) Green() bool {
	return r.Problem == "" && r.Count(Passed, "") > 0 && r.Count(Failed, "")+r.Count(Blocked, "") == 0
}

// Counts gives the verdicts in words, such as "3 passed, 1 failed".
func (r Run) Counts() string {
	var counts []string
	for _, verdict := range verdicts {
		if count := r.Count(verdict, ""); count > 0 || verdict == Passed {
			counts = append(counts, fmt.Sprintf("%d %s", count, verdict))
		}
	}
	return strings.Join(counts, ", ")
}

// Read opens a run.json of this or any earlier format.
func Read(path string) (run Run, err error) {
	data, err := textfile.Read(path, maxBytes)
	if err != nil {
		return run, fmt.Errorf("%w; name the run.json of a run", err)
	}
	err = json.Unmarshal(data, &run)
	switch {
	case run.Version > FormatVersion:
		return Run{}, fmt.Errorf("%s has format %d, and this release reads up to %d; use a newer release", path, run.Version, FormatVersion)
	case err != nil:
		return Run{}, fmt.Errorf("%s is no run.json: %w", path, err)
	case run.Version == 0 || run.Specs == nil:
		return Run{}, fmt.Errorf(`%s is no run.json: it needs "version" and "specs"`, path)
	}
	seen := map[string]bool{}
	for _, spec := range run.Specs {
		if !slices.Contains(verdicts, spec.Verdict) {
			return Run{}, fmt.Errorf("%s gives %q the verdict %q, which is none of %v", path, spec.Text, spec.Verdict, verdicts)
		} else if seen[spec.Text] {
			return Run{}, fmt.Errorf("%s has the spec %q twice", path, spec.Text)
		}
		seen[spec.Text] = true
	}
	return run, nil
}
