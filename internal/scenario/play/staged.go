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
)

// scripted gives a turn's replies as the stage takes them.
func scripted(t format.Turn) fields {
	all := fields{}
	for agent, written := range t.Model {
		replies := []fields{}
		for _, r := range written {
			reply, calls := fields{"times": 1, "delay": r.Delay}, []fields{}
			if r.Say != nil {
				reply["text"] = *r.Say
			}
			for _, call := range r.Calls() {
				args := fields{}
				maps.Copy(args, call.Args)
				calls = append(calls, fields{"name": call.Tool, "arguments": args, "raw": call.Raw})
				reply["calls"] = calls
			}
			if r.Fail != nil {
				times, err := strconv.Atoi(cmp.Or(r.Fail.Times, "1"))
				if err != nil {
					times = -1 // always
				}
				reply["status"], reply["times"], reply["text"] = r.Fail.Status, times, fmt.Sprint("the scripted model fails with ", r.Fail.Status)
			}
			replies = append(replies, reply)
		}
		all[agent] = replies
	}
	return all
}

func (c *Case) onStage(ctx context.Context, t format.Turn, seen *Turn) error {
	own, err := c.proxy(ctx)
	if err != nil {
		return err
	}
	cue := fields{"replies": scripted(t), "text": t.User + t.Task}
	if t.Iteration != "" {
		cue["iterating"] = t.To
	}
	if c.released == nil {
		response, err := own.Get(ctx, "/take")
		if err != nil {
			return err
		}
		c.released = new(response.Status == http.StatusNotFound)
	}
	if *c.released {
		seen.Trace, err = c.onReleasedStage(ctx, t, cue)
		return err
	}
	if cue["case"] = c.id; c.Live {
		delete(cue, "replies")
	}
	var clock struct{ Now int64 }
	if err := own.JSON(ctx, http.MethodPut, "/take", cue, &clock); err != nil {
		return err
	}
	if c.Sandbox == nil && clock.Now != 0 { // this machine's clock may differ from the cluster's
		seen.Began = time.Unix(0, clock.Now)
	}
	if t.Iteration != "" {
		seen.Trace = c.awaitIteration(ctx, t, own, "/take")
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

func (c *Case) awaitIteration(ctx context.Context, t format.Turn, proxy gateway.Route, path string) (trace judge.Trace) {
	limit, began := Limit(t, c.Live, c.Namespace.Limits), time.Now()
	ctx, cancel := context.WithTimeout(gateway.ForLongReply(ctx), limit)
	defer cancel()
	err := cluster.Until(ctx, func(ctx context.Context) error {
		var now struct{ Ended bool }
		if err := proxy.JSON(ctx, http.MethodGet, path, nil, &now); err != nil || now.Ended {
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
