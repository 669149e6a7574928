// Package workshop deploys a custom agent that also calls KAOS's Python libraries on request.
package workshop

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed workshop.py
var program string

// A Shop is that agent.
type Shop struct {
	gateway.Agent
	awaited bool
}

// Open deploys one.
func Open(ctx context.Context) Shop {
	return Shop{Agent: suite.Load("agent/workshop.yaml").OnCommonTools().RunPython("workshop", program).Deploy(ctx).Agent("workshop")}
}

// Awaiting chooses whether each call goes to its asynchronous twin, where it has one.
func (s Shop) Awaiting(awaited bool) Shop { return Shop{s.Agent, awaited} }

// Expect takes one step a line, filled in as by fmt. After " => " stands the shape of its result.
// A step with none must not raise. A line that ends with a comma goes on in the next.
func (s Shop) Expect(ctx context.Context, steps string, args ...any) {
	GinkgoHelper()
	if len(args) > 0 {
		steps = fmt.Sprintf(steps, args...)
	}
	var calls, shapes []string
	for line := range strings.Lines(strings.ReplaceAll(steps, ",\n", ",")) {
		if call, shape, _ := strings.Cut(strings.TrimSpace(line), " => "); call != "" {
			calls, shapes = append(calls, call), append(shapes, shape)
		}
	}
	var results []json.RawMessage
	Expect(s.JSON(ctx, http.MethodPost, fmt.Sprint("/steps?awaited=", s.awaited), calls, &results)).To(Succeed())
	Expect(results).To(HaveLen(len(calls)))
	for i, shape := range shapes {
		if shape == "" {
			Expect(results[i]).NotTo(HaveShape(`{raised: <any>}`), "step %d, %s", i+1, calls[i])
		} else {
			Expect(results[i]).To(HaveShape(shape), "step %d, %s", i+1, calls[i])
		}
	}
}
