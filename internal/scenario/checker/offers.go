package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func (c *check) offers() {
	for _, agent := range slices.Sorted(maps.Keys(c.expect.Offers)) {
		var tools, peers []string
		offered, wasAsked := c.Offered[agent]
		for _, name := range offered {
			if peer, is := strings.CutPrefix(name, format.DelegationPrefix); is {
				peers = append(peers, peer)
			} else {
				tools = append(tools, name)
			}
		}
		hidden := cmp.Or(c.Unheard[agent], c.Unheard[""])
		if !wasAsked {
			hidden = cmp.Or(hidden, "its model is not asked in this turn")
		}
		c.offer(agent, "tools", c.expect.Offers[agent].Tools, tools, hidden)
		c.offer(agent, "peers", c.expect.Offers[agent].Peers, peers, hidden)
	}
}

// offer compares one list. hidden says why the model may have been offered more.
func (c *check) offer(agent, key string, wanted, offered []string, hidden string) {
	if wanted == nil {
		return
	}
	at := []any{"expect", "offers", agent, key}
	var problems []string
	if more := without(offered, wanted); len(more) > 0 {
		problems = append(problems, "was also offered "+strings.Join(more, ", "))
	}
	if lacking := without(wanted, offered); len(lacking) > 0 && hidden == "" {
		problems = append(problems, "was not offered "+strings.Join(lacking, ", "))
	}
	if problems != nil {
		c.find(failure.Failure{
			Cause:    fmt.Sprintf("the %s of %s differ: its model %s", key, agent, strings.Join(problems, ", and ")),
			Location: c.turn.At(at...),
			Layer:    failure.InAgent,
			Expected: fmt.Sprintf("%s: [%s]", key, strings.Join(slices.Sorted(slices.Values(wanted)), ", ")),
			Observed: fmt.Sprintf("%s: [%s]", key, strings.Join(offered, ", ")),
		})
	} else if hidden != "" {
		c.cannotSee(at, fmt.Sprintf("the %s of %s", key, agent), hidden)
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
