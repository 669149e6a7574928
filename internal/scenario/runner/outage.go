package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// connectionsInARow is more than a cluster has name servers, each of which may remember that a name had no address.
const connectionsInARow = 5

// outage stops, starts or restarts a turn's workload.
func (c *Runner) outage(ctx context.Context, t format.Turn) error {
	ctx, cancel := context.WithTimeout(ctx, Limit(t, c.Live, c.Namespace.Limits))
	defer cancel()
	verb, written := t.Outage()
	key := c.Workload(written)
	err := c.change(ctx, []string{key}, func(outages *proxy.Outages) error {
		if t.Start == "" {
			if err := outages.Stop(ctx, key); err != nil || t.Stop != "" {
				return err
			}
		}
		return outages.Start(ctx, key)
	})
	return failed(err, fmt.Sprintf("%s did not %s", key, verb))
}

// Renew gives a case's fresh workloads new pods and empty volumes.
func (c *Runner) Renew(ctx context.Context, fresh format.Fresh) error {
	keys := c.Renewed(fresh)
	if keys == nil {
		return nil
	}
	err := c.change(ctx, keys, func(outages *proxy.Outages) error { return outages.Renew(ctx, keys...) })
	return failed(err, "the case's workloads could not be made fresh")
}

func (c *Runner) stopped() []string {
	if c.outages == nil {
		return nil
	}
	return c.outages.Stopped()
}

// startStopped starts all that a case has left stopped.
func (c *Runner) startStopped(ctx context.Context) error {
	keys := c.stopped()
	if len(keys) == 0 {
		return nil
	}
	err := c.change(ctx, keys, func(outages *proxy.Outages) error { return outages.Start(ctx, keys...) })
	return failed(err, "what a case had stopped did not start again")
}

func failed(err error, cause string) error {
	if err == nil {
		return nil
	}
	f := failure.FromError(err)
	f.Cause = cause
	f.Layer = failure.InCluster
	return &f
}

// change stops or starts workloads, and then waits for the rest of the application to follow.
func (c *Runner) change(ctx context.Context, keys []string, do func(*proxy.Outages) error) error {
	c.takeInventory(ctx, "") // while every server can tell its tools
	if c.outages == nil {
		bundle, err := c.Found(c.Namespace)
		if err != nil {
			return err
		}
		c.outages = proxy.NewOutages(c.Deployer.Adopt(bundle))
	}
	if err := do(c.outages); err != nil {
		return err
	}
	if err := c.awaitOperator(ctx, keys); err != nil {
		return err
	}
	if err := c.awaitRoutes(ctx, keys); err != nil {
		return err
	}
	return c.awaitServices(ctx, keys)
}

// running lists the KAOS resources that are not stopped.
func (c *Runner) running(ofKinds ...string) (refs []cluster.Ref) {
	for _, kind := range ofKinds {
		for _, name := range c.Copy.Names(kind) {
			if !slices.Contains(c.stopped(), cluster.Key(kind, name)) {
				refs = append(refs, c.Namespace.Existing(kind, name))
			}
		}
	}
	return refs
}

// awaitOperator waits until the operator has seen a change to its resources, and has given the agents any new pods.
// It does that when their MemoryStore goes or comes.
func (c *Runner) awaitOperator(ctx context.Context, keys []string) error {
	var changed []cluster.Ref
	for _, o := range c.Copy.Objects {
		if ref := c.Namespace.Existing(o.GetKind(), o.GetName()); ref.IsWorkload() && slices.Contains(keys, o.Key()) {
			changed = append(changed, ref)
		}
	}
	if changed == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.Namespace.Limits.Ready)
	defer cancel()
	steadySince := time.Now()
	return cluster.Until(ctx, func(ctx context.Context) (pending error) {
		for _, ref := range changed {
			pending = errors.Join(pending, c.hasStatus(ctx, ref))
		}
		for _, agent := range c.running(cluster.Agent) {
			pending = errors.Join(pending, deploy.CheckSettled(ctx, agent))
		}
		if pending != nil {
			steadySince = time.Now()
		} else if time.Since(steadySince) < c.Namespace.Limits.Quiet {
			pending = errors.New("the agents' pods have only just settled")
		}
		return pending
	})
}

// hasStatus is nil once a resource's status says what its pods do. An Agent's also depends on those that it needs.
func (c *Runner) hasStatus(ctx context.Context, ref cluster.Ref) error {
	state, err := ref.State(ctx)
	runs := !slices.Contains(c.stopped(), cluster.Key(ref.Kind, ref.Name))
	if err == nil && ref.Kind != cluster.Agent && state.Status.Ready != runs {
		return fmt.Errorf("the operator has not seen the change: %s", state.GomegaString())
	}
	return err
}

// awaitRoutes waits until the gateway reaches every resource. In an outage, it asks that only of those which may have new pods.
func (c *Runner) awaitRoutes(ctx context.Context, keys []string) error {
	inOutage := len(c.stopped()) > 0
	for _, ref := range c.running(cluster.MCPServer, cluster.MemoryStore, cluster.Agent) {
		var err error
		switch {
		case !inOutage:
			err = c.awaitServing(ctx, ref)
		case !c.isHidden(ref) && (ref.Kind == cluster.Agent || slices.Contains(keys, cluster.Key(ref.Kind, ref.Name))):
			err = c.awaitAnswer(ctx, ref)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitAnswer goes by the gateway alone, since an Agent is not Ready while a server that it needs is stopped.
func (c *Runner) awaitAnswer(ctx context.Context, ref cluster.Ref) error {
	ctx, cancel := context.WithTimeout(ctx, c.Namespace.Limits.Route)
	defer cancel()
	kind := kinds.Named(ref.Kind)
	return cluster.Until(ctx, func(ctx context.Context) error {
		response, err := c.route(ref.Kind, ref.Name, "").Get(retry.Never(ctx), kind.Health)
		if err == nil && !slices.Contains(kind.Healthy, response.Status) {
			err = fmt.Errorf("%s does not answer: %s", ref, response.GomegaString())
		}
		return err
	})
}

// awaitServices gives a cluster's DNS and kube-proxy time to learn of new pods.
// Nothing need listen on a Service's port, so only a turn can fail on this.
func (c *Runner) awaitServices(ctx context.Context, keys []string) error {
	if !c.Deployer.Remote {
		return nil
	}
	orders, err := c.proxy(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Namespace.Limits.Route)
	defer cancel()
	for _, service := range c.startedServices(keys) {
		_ = cluster.Until(ctx, func(ctx context.Context) error {
			for range connectionsInARow {
				var tried struct{ Error string }
				if err := orders.JSON(ctx, http.MethodPost, connectPath, service, &tried); err != nil {
					return err
				}
				if tried.Error != "" {
					return errors.New(tried.Error)
				}
			}
			return nil
		})
	}
	return nil
}

// startedServices gives the name and the TCP ports of each Service that leads to one of these workloads, if that runs.
func (c *Runner) startedServices(keys []string) (services []fields) {
	for _, o := range c.Copy.Objects {
		if !slices.Contains(keys, o.Key()) || slices.Contains(c.stopped(), o.Key()) || o.GetKind() == cluster.Job {
			continue
		}
		for _, service := range c.Copy.ServicesOf(o) {
			if ports := service.TCPPorts(); ports != nil {
				services = append(services, fields{"name": service.GetName(), "ports": ports})
			}
		}
	}
	return services
}
