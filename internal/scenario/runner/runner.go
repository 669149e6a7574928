// Package runner has a scenario's turns with its agents, and gathers what was seen of each.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

const principalHeader = "x-principal"

type fields = map[string]any

// A Runner is a scenario's agents and servers, once they answer.
type Runner struct {
	*proxy.Layout
	Namespace *cluster.Namespace
	Deployer  *deploy.Deployer
	// Sandbox is nil on any other cluster.
	Sandbox *sandbox.Description
	// Playing names the case that Begin will start, for the late requests that it causes.
	Playing string

	inventory    *inventory
	remarks      []string
	remarksGiven int
	// history has what late requests are held against.
	history history
	// secret is the proxy's, once it has been read.
	secret string
	// outages is nil until a case has one.
	outages *proxy.Outages
	// namesUser says, for each server that is known, whether its agents tell it who the user is.
	namesUser map[string]bool
}

// A Case is one playing of a case, with users and sessions of its own.
type Case struct {
	*Runner
	id    string
	users map[string]bool
	past  *Past
}

// A Turn is what was seen, with what the real models replied.
type Turn struct {
	checker.Trace
	Replies map[string][]format.Reply
	// Began is on the clock of the pods' logs.
	Began time.Time
	// Refused has the hosts outside that the turn's pods were kept from.
	Refused []string
}

// Begin starts a case under a unique id.
func (c *Runner) Begin(ctx context.Context, id string, fresh bool) (*Case, error) {
	if err := c.startStopped(ctx); err != nil { // the case before could not
		return nil, err
	}
	var servers []cluster.Ref
	for _, name := range c.Copy.Names(cluster.MCPServer) {
		if fresh && name != proxy.Name {
			servers = append(servers, c.Namespace.Existing(cluster.MCPServer, name))
		}
	}
	return &Case{Runner: c, id: id, users: map[string]bool{}, past: &Past{Name: c.Playing}}, c.renew(ctx, servers)
}

// renew replaces the pods of workloads, and all that they were doing.
func (c *Runner) renew(ctx context.Context, refs []cluster.Ref) (err error) {
	for _, ref := range refs {
		err = cmp.Or(err, ref.KillPods(ctx))
	}
	for i := 0; err == nil && i < len(refs); i++ {
		if len(c.stopped()) == 0 { // in an outage it may not become Ready, and the outage's end waits for it
			err = c.awaitServing(ctx, refs[i])
		}
	}
	return err
}

func (c *Runner) awaitServing(ctx context.Context, ref cluster.Ref) error {
	return c.Deployer.AwaitServing(ctx, deploy.Workload{Ref: ref, Settled: true, Hidden: c.isHidden(ref)})
}

// isHidden is true for a resource that the suite does not call.
func (c *Runner) isHidden(ref cluster.Ref) bool {
	return !c.Copy.Find(ref.Kind, ref.Name).IsExposed() || ref.Kind == cluster.MCPServer && !slices.Contains(c.servers(), ref.Name)
}

func (c *Runner) route(kind, name, more string) gateway.Route {
	return c.Deployer.Gateway.Route(c.Namespace.Existing(kind, name).Path() + more)
}

func (c *Runner) agent(name string) gateway.Agent {
	return gateway.Agent{Route: c.route(cluster.Agent, name, ""), Name: name}
}

// Limit is how long a turn may take.
func Limit(t format.Turn, live bool, limits timeouts.Limits) time.Duration {
	if t.IsOutage() {
		return cmp.Or(t.Timeout, 3*limits.Ready) // for its pods to go, for new ones, and for the agents to follow
	}
	limit := limits.Model
	if !live && t.Task+t.Iteration == "" {
		limit = limits.Call
	}
	for _, replies := range t.Model {
		for _, r := range replies {
			limit += r.Delay
		}
	}
	return cmp.Or(t.Timeout, max(limit, t.Expect.Within))
}

func (c *Case) user(t format.Turn) string {
	user := cmp.Or(t.As, "user-"+c.id)
	for name, value := range t.Headers {
		if strings.EqualFold(name, principalHeader) {
			user = value
		}
	}
	if _, known := c.users[user]; !known {
		c.users[user] = user != "user-"+c.id
	}
	return user
}

func (c *Case) session(t format.Turn) string {
	return fmt.Sprintf("%s-%.6x", c.id, digest(c.user(t), t.Session))
}

// Fill gives a turn with the values that the case has saved.
func (c *Case) Fill(t format.Turn) (format.Turn, error) { return t.With(c.past.Saved) }

// Save keeps a verdict's values for the later turns.
func (c *Case) Save(saved format.Saved) { c.past.Saved = saved }

// Play has a turn. Its error is one of the suite's own means; what the agents do wrong is in the trace.
func (c *Case) Play(ctx context.Context, t format.Turn) (seen Turn, err error) {
	if t.Remember == "" {
		c.takeInventory(ctx, t.To)
	}
	before, err := c.mark(ctx)
	if err != nil {
		return seen, err
	}
	c.remarkOn(before.Refusals)
	seen.Began = before.At
	switch {
	case t.IsOutage():
		return seen, c.outage(ctx, t)
	case t.Remember != "":
		return seen, c.remember(ctx, t)
	case c.Deployed():
		seen.Trace, err = c.eventReader(ctx, t)
	default:
		err = c.throughProxy(ctx, t, &seen)
	}
	seen.Tools, seen.Unlisted = append(seen.Tools, c.inventory.tools...), cmp.Or(seen.Unlisted, c.inventory.unlisted)
	if c.Live {
		seen.addUnheardReplies(t, c.Unheard)
	}
	return seen, err
}

// speak has a turn's chat, task or call, within its limit. A task's fate is its state; the caller finds out a chat's.
func (c *Case) speak(ctx context.Context, t format.Turn, server gateway.Route) (trace checker.Trace) {
	limit, began := Limit(t, c.Live, c.Namespace.Limits), time.Now()
	ctx, cancel := context.WithTimeout(gateway.ForLongReply(ctx), limit) // the reader has the limit of a result
	defer cancel()
	headers := c.identity(t)
	for _, name := range slices.Sorted(maps.Keys(t.Headers)) {
		headers = append(headers, name, t.Headers[name])
	}
	agent := gateway.Agent{Route: c.agent(t.To).Within(0).With(headers...), Name: t.To}
	var err error
	switch {
	case t.Call != nil:
		err = callTool(ctx, gateway.MCP{Route: server.Within(0).With(headers...)}, *t.Call, &trace)
	case t.Task != "":
		err = c.followTask(ctx, agent, t, &trace)
	case t.Stream:
		var stream gateway.Stream
		stream, err = agent.Stream(ctx, t.User, gateway.InSession(c.session(t)))
		trace.Answer, trace.Failed = strings.Join(slices.DeleteFunc(stream.Chunks, isProgress), ""), stream.Finish == ""
	default:
		var reply gateway.Reply
		reply, err = agent.Chat(ctx, t.User, gateway.InSession(c.session(t)))
		trace.Answer = reply.Text
	}
	switch trace.Took = time.Since(began); {
	case err == nil:
	case ctx.Err() != nil:
		trace.Hung = "the turn passed its limit of " + limit.String()
	case gateway.StatusOf(err) >= http.StatusBadRequest && gateway.StatusOf(err) < http.StatusBadGateway, errors.As(err, &gateway.RPCError{}):
		trace.Answer, trace.Failed = err.Error(), true
	default:
		trace.Hung = "the turn did not end: " + err.Error()
	}
	return trace
}

func callTool(ctx context.Context, server gateway.MCP, call format.DirectCall, trace *checker.Trace) error {
	args := fields{}
	maps.Copy(args, call.Args)
	called, err := server.CallForAll(ctx, call.Tool, args)
	if err != nil {
		return err
	}
	if called.Content == nil {
		called.Content = []mcp.Content{}
	}
	result, _, err := reader.ToolResult([]byte(format.JSON(called)))
	trace.Answer = result.Text
	trace.AnswerParts = result.Parts
	trace.Failed = called.IsError
	return err
}

// isProgress is true for a chunk in which the runtime announces a step.
func isProgress(chunk string) bool {
	value, _ := format.ParseJSON(chunk)
	event, _ := value.(fields)
	return event["type"] == "progress" && event["step"] != nil
}

func (c *Case) followTask(ctx context.Context, agent gateway.Agent, t format.Turn, trace *checker.Trace) error {
	budgets := fields{}
	maps.Copy(budgets, t.Budgets)
	configuration := fields{"mode": "autonomous", "budgets": budgets}
	task, err := agent.SendMessage(ctx, gateway.Message(t.Task).With("contextId", c.session(t)).With("configuration", configuration))
	if err != nil {
		return err
	}
	err = cluster.Until(ctx, func(ctx context.Context) error {
		now, err := agent.GetTask(ctx, task.ID)
		trace.Answer, trace.State, trace.Failed = cmp.Or(now.Output, now.Status.Message), now.Status.State, now.Status.State == "failed"
		if err == nil && (trace.State == "working" || trace.State == "submitted") {
			err = errors.New("the task does not end")
		}
		return err
	})
	if err != nil { // it would go on spending
		_, _ = c.agent(t.To).CancelTask(context.WithoutCancel(ctx), task.ID)
	}
	return err
}
