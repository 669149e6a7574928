package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// Whether an agent tells a server who the user is depends on the versions of the runtime's libraries. So a direct call finds out.

// askAsUser has a server's agents list its tools for the turn's user, once. The next record shows what they sent.
func (c *Case) askAsUser(ctx context.Context, t format.Turn) {
	if t.Call == nil {
		return
	}
	if _, known := c.namesUser[t.Call.Server]; known {
		return
	}
	for _, agent := range c.Copy.All(cluster.Agent) {
		if agent.IsExposed() && slices.Contains(agent.Servers(), t.Call.Server) {
			asUser := gateway.Agent{Route: c.agent(agent.GetName()).With(principalHeader, c.user(t))}
			_, _ = asUser.Card(retry.Never(ctx)) // one that does not answer shows nothing
		}
	}
}

// learnIdentity notes, for each server, whether every agent that asked it has passed the user on.
func (c *Case) learnIdentity(t format.Turn, record reader.Record) {
	if t.Call == nil {
		return
	}
	server := t.Call.Server
	if _, known := c.namesUser[server]; known {
		return
	}
	if names, known := passesOn(c.user(t), server, record); known {
		if c.namesUser == nil {
			c.namesUser = map[string]bool{}
		}
		c.namesUser[server] = names
	}
}

// passesOn reports whether every agent that asked a server has named the user. That is not known if none has asked.
func passesOn(user, server string, record reader.Record) (names, known bool) {
	byAgent := map[string]bool{}
	for _, x := range record.Exchanges {
		if agent := (reader.Event{Caller: x.Caller}).Agent(); x.Kind == proxy.Tool && x.To == server && agent != "" {
			byAgent[agent] = byAgent[agent] || x.Request.Headers[principalHeader] == user
		}
	}
	names = len(byAgent) > 0
	for _, named := range byAgent {
		names = names && named
	}
	return names, len(byAgent) > 0
}

// identity gives the headers that say who the user is, as names and values in turn.
func (c *Case) identity(t format.Turn) []string {
	if t.Call == nil || c.namesUser[t.Call.Server] {
		return []string{principalHeader, c.user(t)}
	}
	if t.As != "" {
		c.remark(fmt.Sprintf("no agent was seen to tell %s who the user is, so a direct call with as does not either", t.Call.Server))
	}
	return nil
}
