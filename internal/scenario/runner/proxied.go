package runner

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

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

// scripted gives a turn's replies as the proxy takes them.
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

// orderFor tells the proxy of a turn. In a live run it plays only the failures, and passes the other requests on.
func (c *Case) orderFor(t format.Turn) fields {
	kind := "chat"
	if t.Task != "" {
		kind = "task"
	} else if t.Iteration != "" {
		kind = "iteration"
	}
	return fields{
		"case": c.id, "to": t.To, "kind": kind, "text": t.User + t.Task, "replies": scripted(t), "paths": t.ResultPaths(), "headers": c.ExpectedHeaders(),
	}
}

// order gives the proxy one, and takes its record so far.
func (c *Runner) order(ctx context.Context, method string, order any) (record reader.Record, err error) {
	orders, err := c.proxy(ctx)
	if err == nil {
		err = orders.JSON(gateway.ForLongReply(ctx), method, turnPath, order, &record)
	}
	return record, err
}

// throughProxy has a turn, and reads its record.
func (c *Case) throughProxy(ctx context.Context, t format.Turn, seen *Turn) error {
	orders, err := c.proxy(ctx)
	if err != nil {
		return err
	}
	c.askAsUser(ctx, t)
	before, err := c.order(ctx, http.MethodPut, c.orderFor(t))
	if err != nil {
		return err
	}
	c.learnIdentity(t, before)
	c.history.addBetween(c.read(format.Turn{}, before, checker.Trace{}))
	if c.Sandbox == nil { // this machine's clock may differ from the cluster's
		seen.Began = time.Unix(0, before.Now)
	}
	if t.Iteration != "" {
		seen.Trace = c.awaitIteration(ctx, t, orders)
	} else {
		tap := proxy.Tap(proxy.Tool, proxy.Suite, cmp.Or(t.Call, &format.DirectCall{}).Server)
		seen.Trace = c.speak(ctx, t, c.route(cluster.MCPServer, proxy.Name, tap))
	}
	record, err := c.order(ctx, http.MethodDelete, nil)
	if err != nil {
		return err
	}
	if record.Case != c.id {
		return errRecordLost
	}
	reading := c.read(t, record, seen.Trace)
	c.history.addTurn(c.past, t, reading)
	seen.Trace = reading.Trace
	seen.Failed = seen.Failed || c.failedUnheard(ctx, t, reading)
	if c.Live {
		seen.Replies = repliesIn(reading.Events)
	}
	after, err := c.mark(ctx)
	if err != nil {
		return err
	}
	c.remarkOn(seen.addRefusals(after.Refusals, t.To, reading.Events))
	return c.renew(ctx, c.stillBusy(t, seen.Hung != "", reading.Events))
}

func (c *Runner) read(t format.Turn, record reader.Record, spoken checker.Trace) reader.Reading {
	return reader.Reader{Layout: c.Layout, Inventory: c.inventory.tools, Turn: t}.Read(record, spoken)
}

func (c *Case) awaitIteration(ctx context.Context, t format.Turn, orders gateway.Route) (trace checker.Trace) {
	limit, began := Limit(t, c.Live, c.Namespace.Limits), time.Now()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := cluster.Until(ctx, func(ctx context.Context) error {
		var now struct{ Iteration string }
		if err := orders.JSON(ctx, http.MethodGet, turnPath, nil, &now); err != nil || now.Iteration == "ended" {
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
func (c *Case) stillBusy(t format.Turn, hung bool, events []reader.Event) (refs []cluster.Ref) {
	add := func(kind, name string) {
		if ref := c.Namespace.Existing(kind, name); slices.Contains(c.running(kind), ref) && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	if hung {
		add(cluster.Agent, t.To)
	}
	for _, kind := range [][2]string{{proxy.Peer, cluster.Agent}, {proxy.Tool, cluster.MCPServer}} {
		for _, e := range events {
			if e.Kind == kind[0] && e.Ended == 0 && e.Args != "" {
				add(kind[1], e.To)
			}
		}
	}
	return refs
}
