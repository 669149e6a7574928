package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/judge"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/stage"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

// scripted gives a turn's replies as the stage takes them.
func scripted(t format.Turn) map[string][]script.Reply {
	byAgent := map[string][]script.Reply{}
	for agent, written := range t.Model {
		byAgent[agent] = []script.Reply{}
		for _, reply := range written {
			byAgent[agent] = append(byAgent[agent], scriptedReply(reply))
		}
	}
	return byAgent
}

func scriptedReply(written format.Reply) script.Reply {
	reply := script.Reply{Delay: written.Delay}
	if written.Say != nil {
		reply.Text = *written.Say
		reply.Empty = reply.Text == ""
	}
	for _, call := range written.Calls() {
		arguments := script.Args{}
		maps.Copy(arguments, call.Args)
		reply.Calls = append(reply.Calls, script.ToolCall{Name: call.Tool, Arguments: arguments, Raw: call.Raw})
	}
	if fail := written.Fail; fail != nil {
		reply.Status = fail.Status
		reply.Text = fmt.Sprint("the scripted model fails with ", fail.Status)
		reply.Repeats = fail.Times == "always"
		reply.Uses, _ = strconv.Atoi(fail.Times) // any other word is once
	}
	return reply
}

func (c *Case) onStage(ctx context.Context, t format.Turn, seen *Turn) error {
	own, err := c.proxy(ctx)
	if err != nil {
		return err
	}
	cue := fields{"case": c.id, "text": t.User + t.Task}
	if !c.Live {
		cue["replies"] = scripted(t)
	}
	if t.Iteration != "" {
		cue["iterating"] = t.To
	}
	var clock struct{ Now int64 }
	if err := own.JSON(ctx, http.MethodPut, "/take", cue, &clock); err != nil {
		return err
	}
	if c.Sandbox == nil && clock.Now != 0 { // this machine's clock may differ from the cluster's
		seen.Began = time.Unix(0, clock.Now)
	}
	if t.Iteration != "" {
		seen.Trace = c.awaitIteration(ctx, t, own)
	} else {
		seen.Trace = c.speak(ctx, t, c.route(cluster.MCPServer, stage.Name, stage.Tap(stage.Tool, stage.Suite, cmp.Or(t.Call, &format.DirectCall{}).Server)))
	}
	var r record
	if err := own.JSON(gateway.ForLongReply(ctx), http.MethodDelete, "/take", nil, &r); err != nil {
		return err
	}
	reading{c.Cast, t, seen}.read(r)
	after, err := c.mark(ctx)
	if err != nil {
		return err
	}
	c.remarkOn(seen.addRefusals(after.Refusals, t.To, r.Events))
	return c.renew(ctx, c.stillBusy(t, seen.Hung != "", r))
}

func (c *Case) awaitIteration(ctx context.Context, t format.Turn, proxy gateway.Route) (trace judge.Trace) {
	limit, began := Limit(t, c.Live, c.Namespace.Limits), time.Now()
	ctx, cancel := context.WithTimeout(gateway.ForLongReply(ctx), limit)
	defer cancel()
	err := cluster.Until(ctx, func(ctx context.Context) error {
		var now struct{ Ended bool }
		if err := proxy.JSON(ctx, http.MethodGet, "/take", nil, &now); err != nil || now.Ended {
			return err
		}
		return errors.New("see its log")
	})
	if trace.Took = time.Since(began); err != nil {
		trace.Hung = fmt.Sprintf("%s ended no iteration within %s: %s", t.To, limit, err)
	}
	return trace
}

// stillBusy lists those that would go on with this turn's work during a later one.
func (c *Case) stillBusy(t format.Turn, hung bool, r record) (refs []cluster.Ref) {
	add := func(kind, name string) {
		if ref := c.Namespace.Existing(kind, name); c.Copy.Find(kind, name).Exists() && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	if hung {
		add(cluster.Agent, t.To)
	}
	for _, kind := range [][2]string{{stage.Peer, cluster.Agent}, {stage.Tool, cluster.MCPServer}} {
		for _, e := range r.Events {
			if e.Kind == kind[0] && e.Ended == 0 {
				add(kind[1], e.To)
			}
		}
	}
	return refs
}
