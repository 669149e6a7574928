package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const waysOut = "--allow-host lets the pods reach a host, http in the scenario serves one, and ignoreHosts lets a turn pass that is refused one"

// RefusalHint is "" for no hosts.
func RefusalHint(hosts []string) string {
	if len(hosts) == 0 {
		return ""
	}
	return fmt.Sprintf("the sandbox refused %s. %s", strings.Join(hosts, ", "), waysOut)
}

// mark has only the time on a target that reports no refusals.
func (c *Runner) mark(ctx context.Context) (sandbox.Mark, error) {
	if c.Sandbox == nil || c.Sandbox.Isolation == "" {
		return sandbox.Mark{At: time.Now()}, nil
	}
	mark, err := c.Sandbox.Mark(ctx, c.Namespace.Name)
	if err != nil {
		return mark, fmt.Errorf("the sandbox does not say which calls it refused: %w", err)
	}
	mark.Refusals = slices.DeleteFunc(mark.Refusals, func(r podnet.Refusal) bool { return c.Ignores(r.Host) })
	return mark, nil
}

// remarkOn keeps one remark for each workload and host.
func (c *Runner) remarkOn(refusals []podnet.Refusal) {
	for _, r := range refusals {
		c.remark(fmt.Sprintf("the sandbox refused %s to %s, which was serving no call", r.Host, cluster.Key(r.Kind, r.Name)))
	}
}

func (c *Runner) remark(text string) {
	if !slices.Contains(c.remarks, text) {
		c.remarks = append(c.remarks, text)
	}
}

// NewRemarks gives those that it has not given before.
func (c *Runner) NewRemarks() []string {
	fresh := c.remarks[c.remarksGiven:]
	c.remarksGiven = len(c.remarks)
	return fresh
}

// addRefusals makes a step of each refusal that belongs to the turn, and gives the others. agent is the one that was asked.
func (t *Turn) addRefusals(refusals []podnet.Refusal, agent string, events []reader.Event) (others []podnet.Refusal) {
	seen := map[[2]string]bool{}
	for _, r := range refusals {
		causedBy, belongs := causeOf(r, agent, events)
		if !belongs {
			others = append(others, r)
			continue
		}
		if seen[[2]string{r.Pod, r.Host}] {
			continue
		}
		seen[[2]string{r.Pod, r.Host}] = true
		t.Refused = append(t.Refused, r.Host)
		t.Steps = append(t.Steps, checker.Step{
			Call:       report.Call{Agent: causedBy, HTTP: r.Host, Request: "a connection", Failed: true, Result: "refused by the sandbox"},
			Origin:     checker.ByTool,
			Outcome:    checker.Lost,
			Unscripted: fmt.Sprintf("the pod %s called %s, which is outside the test", r.Pod, r.Host),
		})
	}
	return others
}

// causeOf finds whether one of the pod's own calls was running at a refusal, and whose that was.
func causeOf(r podnet.Refusal, agent string, events []reader.Event) (causedBy string, found bool) {
	if r.Kind == cluster.Agent && r.Name == agent {
		return agent, true
	}
	for _, e := range slices.Backward(events) {
		if !e.RunsAt(r.At) {
			continue
		}
		isPeer := e.Kind == proxy.Peer && r.Kind == cluster.Agent
		isTool := e.Kind == proxy.Tool && r.Kind == cluster.MCPServer
		// The proxy does not see the calls of a ModelAPI or of a user's own service, but the pod network does.
		wasCalled := r.Kind != cluster.Agent && r.Kind != cluster.MCPServer && e.RunsAt(r.Called)
		switch {
		case isPeer && e.To == r.Name:
			return r.Name, true
		case isTool && e.To == r.Name || wasCalled:
			return e.Agent(), true
		}
	}
	return "", false
}
