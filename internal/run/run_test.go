package run

import (
	"bytes"
	"encoding/gob"
	"errors"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// A listSource has a spec for each text.
type listSource struct{ Texts []string }

func (listSource) Traits() selection.Traits { return selection.Traits{Whole: true} }

func (s listSource) Specs(*session.Session) (func(), error) {
	if s.Texts == nil {
		return nil, errors.New("no texts")
	}
	return func() {
		for _, text := range s.Texts {
			ginkgo.It(text, func() {})
		}
	}, nil
}

func request(t *testing.T, source Source, flags ...string) Request {
	s, err := settings.From(func(string) string { return "" })
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Request{Settings: s, Source: source, Ginkgo: flags, Program: "bin/ours", Command: []string{"test", "here"}}
}

func TestARequestListsItsSourcesSpecsAfterItsJourney(t *testing.T) {
	g := NewWithT(t)
	gob.Register(listSource{})
	var packed bytes.Buffer
	var arrived Request
	g.Expect(gob.NewEncoder(&packed).Encode(request(t, listSource{[]string{"one", "two"}}))).To(Succeed())
	g.Expect(gob.NewDecoder(&packed).Decode(&arrived)).To(Succeed())

	listing, err := List(arrived)
	g.Expect(listing.Texts(), err).To(Equal([]string{"one", "two"}))
	g.Expect(listing.plan).To(And(HaveField("Command", []string{"bin/ours", "test", "here"}), HaveField("Whole", true)))
}

func TestABadRequestIsBadInputWithItsCause(t *testing.T) {
	one := listSource{[]string{"one"}}
	for cause, r := range map[string]Request{
		"no texts":                request(t, listSource{}),
		"two specs have the text": request(t, listSource{[]string{"one", "one"}}),
		"compiled already":        request(t, one, "--race"),
		"--flake-attempts would":  request(t, one, "--flake-attempts=2"),
		"erbos":                   request(t, one, "-v", "--succinct"),
	} {
		_, err := List(r)
		NewWithT(t).Expect(err).To(And(MatchError(ContainSubstring(cause)), Satisfy(IsBadInput)))
	}
}

func TestHowManyProcessesARunGets(t *testing.T) {
	for _, c := range []struct {
		flags  string
		groups int
		want   string
	}{
		{"", 100, "--procs=4"},
		{"", 2, "--procs=2"},
		{"--procs=9", 2, ""},
		{"-p", 2, ""},
		{"--dry-run --procs=9", 100, "-p=false --procs=1"},
	} {
		flags, err := parseGinkgoFlags(strings.Fields(c.flags))
		NewWithT(t).Expect(strings.Join(flags.processes(c.groups), " "), err).To(Equal(c.want), "%+v", c)
	}
}

func TestTheMeterCountsSpecsAndKeepsTheVerdictForLast(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	m := newMeter(&out, 3, false)
	g.Expect(m.finish()).To(BeFalse())
	for _, event := range []progress.Event{{Text: "opening\n"}, {SpecEnded: true}, {SpecEnded: true, Red: true}, {Text: "RED\n", Last: true}} {
		m.show(event)
	}
	g.Expect([]int{m.ended, m.red}).To(Equal([]int{2, 1}))
	g.Expect(out.String()).To(Equal("Specs chosen: 3\nopening\n"))
	g.Expect(m.finish()).To(BeTrue())
	g.Expect(out.String()).To(HaveSuffix("opening\nRED\n"))
}

func TestTheMeterPrintsEachFailureAtOnceAndOnlyOnce(t *testing.T) {
	const one, two, end = "\nFAILED: one\n  observed: 1\n", "\nFAILED: two\n  observed: 2\n", "\nRED\n"
	for _, c := range []struct {
		announced  []string
		last, want string
	}{
		{[]string{one, one}, one + end, one + end},
		{[]string{two, one}, one + two + end, two + one + "\nExplained above:\n  FAILED: two\n  FAILED: one\n" + end},
		{[]string{one}, one + two + end, one + two + end},
	} {
		g := NewWithT(t)
		var out strings.Builder
		m := newMeter(&out, 3, false)
		out.Reset()
		for _, failure := range c.announced {
			m.show(progress.Event{Failure: failure})
			g.Expect(out.String()).To(HaveSuffix(failure))
		}
		m.show(progress.Event{Text: c.last, Last: true})
		m.finish()
		g.Expect(out.String()).To(Equal(c.want))
	}
}
