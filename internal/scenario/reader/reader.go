// Package reader turns the proxy's record into a trace. It accounts for every exchange: one that it cannot read in full is a gap.
// It makes no request, and reads no clock.
package reader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const maxResultMiB = 4

// A Reader knows what a record is about.
type Reader struct {
	Layout *proxy.Layout
	// Inventory has the tools that the running servers list.
	Inventory []checker.Tool
	// Turn is the zero value for the time between two turns.
	Turn format.Turn
}

// A Reading is what a record shows.
type Reading struct {
	checker.Trace
	// Events are in the order in which they began.
	Events []Event
	Late   []Late
}

// A Late is a request that a server made while none of its calls was running. It is no step of the turn.
type Late struct {
	Step checker.Step
	// Servers are those that may have made it.
	Servers []string
	// At is when it began, or the late call that it was made for.
	At int64
}

type reading struct {
	Reader
	Reading
	events []*Event
	// offered has the schemas by agent and tool, and heard the texts by agent and text.
	offered map[[2]string]fields
	heard   map[[2]string]bool
	// waiting has each agent's calls whose results its model has not received.
	waiting     map[string][]*Asked
	responseIDs map[string]bool
}

// Read adds what a record shows to what the turn's caller saw: its answer, its state and its time.
func (rd Reader) Read(record Record, spoken checker.Trace) Reading {
	r := &reading{
		Reader: rd, Reading: Reading{Trace: spoken},
		offered: map[[2]string]fields{}, heard: map[[2]string]bool{}, waiting: map[string][]*Asked{}, responseIDs: map[string]bool{},
	}
	r.Left = record.Left
	r.Prompts = map[string][]string{}
	r.Unheard = map[string]string{}
	maps.Copy(r.Unheard, r.Layout.Unheard)
	r.account(record.Exchanges)
	for _, e := range r.events {
		r.Events = append(r.Events, *e)
	}
	slices.SortStableFunc(r.Events, func(a, b Event) int { return cmp.Compare(a.Began, b.Began) })
	r.addSteps()
	r.addRun()
	r.addOffers()
	r.checkSizes()
	r.addBlindSpots()
	return r.Reading
}

// addOffers adds what each model was offered, and the tools that only a model's request names.
func (r *reading) addOffers() {
	r.Offered = map[string][]string{}
	for agent := range r.Prompts {
		r.Offered[agent] = r.offeredTo(agent)
	}
	listed := map[string]bool{}
	for _, tool := range r.Inventory {
		listed[tool.Name] = true
	}
	byName := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, key := range slices.SortedFunc(maps.Keys(r.offered), byName) {
		if name := key[1]; !listed[name] {
			r.Tools = append(r.Tools, checker.Tool{Name: name, Schema: r.offered[key]})
		}
	}
}

func (r *reading) checkSizes() {
	for _, e := range r.Events {
		if size := len(e.Text); size > maxResultMiB<<20 {
			r.Oversize = fmt.Sprintf("a text from %s has %.1f MiB, and a scenario's limit is %d; have it return less",
				e.To, float64(size)/(1<<20), maxResultMiB)
		}
	}
}

// addBlindSpots adds a gap for what may go past the proxy.
func (r *reading) addBlindSpots() {
	for _, server := range slices.Sorted(maps.Keys(r.Layout.Bypassed)) {
		why := fmt.Sprintf("calls of %s may not pass the suite, since %s", server, r.Layout.Bypassed[server])
		r.Gaps = append(r.Gaps, checker.Gap{Server: server, Why: why})
	}
	for _, agent := range slices.Sorted(maps.Keys(r.Layout.Unheard)) {
		if r.Layout.Objects.Find(cluster.Agent, agent).HasOwnTools() {
			why := fmt.Sprintf("%s has tools of its own, and its model is not seen, since %s", agent, r.Layout.Unheard[agent])
			r.Gaps = append(r.Gaps, checker.Gap{Agent: agent, Why: why})
		}
	}
}
