package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

const defaultTokenBudget = 4096

func digest(texts ...string) [sha256.Size]byte { return sha256.Sum256(fmt.Appendf(nil, "%q", texts)) }

func (c *Runner) store(name string) gateway.Store {
	return gateway.Store{Route: c.route(cluster.MemoryStore, name, "")}
}

// remember writes a fact and then a filler. A store makes long-term facts only of what leaves a session's window.
func (c *Case) remember(ctx context.Context, t format.Turn) error {
	ctx, cancel := context.WithTimeout(ctx, Limit(t, c.Live, c.Namespace.Limits))
	defer cancel()
	name := c.Copy.Find(cluster.Agent, t.To).Store()
	budget, _ := c.Copy.Find(cluster.MemoryStore, name).Field("spec", "shortTerm", "tokenBudget").(int64)
	env, err := c.Namespace.Existing(cluster.Agent, t.To).Env(ctx)
	owner := gateway.Owner{Principal: c.user(t), Agent: env["AGENT_IDENTITY"], Session: fmt.Sprintf("%s-%.6x", c.id, digest(c.user(t), t.To, t.Remember))}
	c.users[owner.Principal] = true
	var response gateway.Response
	if err == nil {
		response, err = c.store(name).Write(ctx, gateway.Turns(owner, t.Remember, strings.Repeat("x ", int(cmp.Or(budget, defaultTokenBudget))+1)))
	}
	if err == nil && response.Status >= http.StatusMultipleChoices {
		err = errors.New(response.GomegaString())
	} else if owner.Session = ""; err == nil {
		err = cluster.Until(ctx, func(ctx context.Context) error {
			facts, err := c.store(name).Facts(ctx, owner.At("user"))
			if err == nil && !slices.Contains(facts, t.Remember) {
				err = fmt.Errorf("it has the facts %q", facts)
			}
			return err
		})
	}
	if err != nil {
		return &failure.Failure{Cause: "the MemoryStore " + name + " did not take the fact", Expected: t.Remember, Observed: err.Error(), Layer: failure.InMemory}
	}
	return nil
}

// End starts what the case has stopped. It has the stores forget the case's named users, whom a later case may name again.
func (c *Case) End(ctx context.Context) error {
	problems := c.startStopped(ctx)
	for _, name := range c.Copy.Names(cluster.MemoryStore) {
		for user, lasts := range c.users {
			if lasts {
				var done struct{ Degraded bool }
				err := c.store(name).JSON(ctx, http.MethodPost, "/v1/forget", fields{"scope": gateway.Owner{Principal: user}.At("user")}, &done)
				if done.Degraded {
					err = fmt.Errorf("the MemoryStore %s could not forget %s, whose facts would reach later cases", name, user)
				}
				problems = errors.Join(problems, err)
			}
		}
	}
	return problems
}
