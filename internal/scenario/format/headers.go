package format

import (
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// MaskHeader has a header's value masked from now on, if its name suggests a secret.
func MaskHeader(name, value string) {
	name = strings.ToLower(name)
	if !strings.Contains(name, "idempotency") { // such a key is an id, which a failure must show
		redact.AddVariable(strings.ReplaceAll(name, "cookie", "token"), value)
	}
}

// maskHeaders has the secrets masked that a turn sends or expects.
func (t Turn) maskHeaders() {
	for name, value := range t.Headers {
		MaskHeader(name, value)
	}
	for _, step := range slices.Concat(t.Expect.Steps, t.Expect.Never) {
		for name, m := range step.Headers {
			if m.How == "" {
				MaskHeader(name, m.Text)
			}
		}
	}
}

// ExpectedHeaders names those that any step of the scenario is about, in lower case.
func (s *Scenario) ExpectedHeaders() []string {
	names := []string{}
	for _, c := range s.Cases {
		for _, t := range c.Turns {
			for _, step := range slices.Concat(t.Expect.Steps, t.Expect.Never) {
				for name := range step.Headers {
					names = append(names, strings.ToLower(name))
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t turnCheck) headers(s Step, p place) {
	p.mayLack = true
	seen := map[string]bool{}
	for _, name := range sortedKeys(s.Headers) {
		t.refuseIf(seen[strings.ToLower(name)], "the header "+name+" is there twice", p.at...)
		seen[strings.ToLower(name)] = true
		t.matcher(s.Headers[name], p)
	}
}
