package upgrade

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

const trafficInterval = 100 * time.Millisecond

// Traffic is how steady requests fared.
type Traffic struct {
	Requests int `json:"requests"`
	Failed   int `json:"failed_requests"`
	// LongestGap is the most seconds for which one kind of request had no good answer.
	LongestGap float64 `json:"longest_gap_seconds"`
	// FirstFailure is an example.
	FirstFailure string `json:"first_failure,omitempty"`
}

func (t Traffic) String() string {
	text := fmt.Sprintf("Traffic during the upgrade: %d failed requests of %d; the longest gap was %.1f s", t.Failed, t.Requests, t.LongestGap)
	if t.Failed > 0 {
		text += ". The first failure: " + t.FirstFailure
	}
	return text
}

// SendTraffic chats, calls a tool and lists the models, each in a loop of its own, until stop is called.
func (s State) SendTraffic(ctx context.Context, way *gateway.Gateway) (stop func() Traffic) {
	route := func(kind, role string) gateway.Route {
		return way.Route(cluster.Ref{Kind: kind, Namespace: s.Groups[0].Namespace.Name, Name: s.Name(role)}.Path())
	}
	want := func(got, wanted string, err error) error {
		if err == nil && got != wanted {
			return fmt.Errorf("the answer was %q, and not %q", got, wanted)
		}
		return err
	}
	return measure(retry.Never(ctx),
		func(ctx context.Context) error {
			reply, err := gateway.Agent{Route: route(cluster.Agent, "echo")}.Chat(ctx, "Are you there?")
			return want(reply.Text, "Here.", err)
		},
		func(ctx context.Context) error {
			result, err := gateway.MCP{Route: route(cluster.MCPServer, "tools")}.Call(ctx, "multiply", script.Args{"a": 37, "b": 41})
			return want(result.Text, product, err)
		},
		func(ctx context.Context) error {
			return route(cluster.ModelAPI, "model").JSON(ctx, "GET", "/v1/models", nil, new(any))
		},
	)
}

func measure(ctx context.Context, requests ...func(context.Context) error) (stop func() Traffic) {
	var traffic Traffic
	var mu sync.Mutex
	var loops sync.WaitGroup
	sending, end := context.WithCancel(ctx)
	for _, request := range requests {
		loops.Go(func() {
			for answered, last := time.Now(), false; !last; time.Sleep(trafficInterval) {
				last = sending.Err() != nil
				err := request(ctx)
				mu.Lock()
				traffic.Requests++
				traffic.LongestGap = max(traffic.LongestGap, math.Round(time.Since(answered).Seconds()*100)/100)
				if err == nil {
					answered = time.Now()
				} else if traffic.Failed++; traffic.Failed == 1 {
					traffic.FirstFailure = err.Error()
				}
				mu.Unlock()
			}
		})
	}
	return func() Traffic {
		end()
		loops.Wait()
		return traffic
	}
}
