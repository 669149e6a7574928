package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
)

// These have only what the schema of Jenkins's xUnit plugin allows. It has no place for a case's line but its output.
type (
	junitCounts struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Time     string `xml:"time,attr"`
	}
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		junitCounts
		Skipped    int             `xml:"skipped,attr"`
		Timestamp  string          `xml:"timestamp,attr"`
		Properties []junitProperty `xml:"properties>property"`
		Cases      []junitCase     `xml:"testcase"`
	}
	junitProperty struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	}
	junitCase struct {
		Name      string        `xml:"name,attr"`
		Classname string        `xml:"classname,attr"`
		Time      string        `xml:"time,attr"`
		Skipped   *junitOutcome `xml:"skipped"`
		Error     *junitOutcome `xml:"error"`
		Failure   *junitOutcome `xml:"failure"`
		Output    string        `xml:"system-out,omitempty"`
	}
	junitOutcome struct {
		Type    Verdict `xml:"type,attr"`
		Message string  `xml:"message,attr"`
		Text    string  `xml:",chardata"`
	}
)

func (r Run) junit() ([]byte, error) {
	seconds := func(value float64) string { return fmt.Sprintf("%.3f", value) }
	suite := junitSuite{junitCounts: junitCounts{Name: "kaos-acceptance", Time: seconds(r.Seconds)}, Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05")}
	for _, part := range r.Components {
		suite.Properties = append(suite.Properties, junitProperty{part.Name, part.Version})
	}
	suite.Properties = append(suite.Properties, junitProperty{"unchecked", fmt.Sprint(r.Unchecked)})
	if r.Problem != "" {
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Name: "the run", Classname: "suite", Time: seconds(0), Error: &junitOutcome{Type: Failed, Message: r.Problem}})
	}
	for _, spec := range r.Specs {
		test := junitCase{Name: spec.Text, Classname: cmp.Or(spec.part(), "suite"), Time: seconds(spec.Seconds)}
		lines := []string{spec.Location}
		for _, what := range spec.Unchecked {
			lines = append(lines, "UNCHECKED at "+what)
		}
		switch test.Output = strings.TrimSpace(strings.Join(slices.Concat(lines, spec.Reasons), "\n")); spec.Verdict {
		case Passed:
		case Failed:
			suite.Failures++
			test.Failure = &junitOutcome{Failed, cmp.Or(spec.Failure, &failure.Failure{}).Message, spec.diagnosis()}
		case Blocked:
			suite.Errors++
			test.Error = &junitOutcome{Blocked, spec.Reason, spec.diagnosis()}
		default:
			suite.Skipped++
			test.Skipped = &junitOutcome{Type: spec.Verdict, Message: string(spec.Verdict) + ": " + spec.Reason}
		}
		suite.Cases = append(suite.Cases, test)
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", " ")
	return append([]byte(xml.Header), text...), err
}
