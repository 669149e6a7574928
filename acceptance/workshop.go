package acceptance

import (
	"context"
	_ "embed"
	"encoding/json"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed programs/workshop.py
var workshopProgram string

// A workshop is a custom agent that also calls KAOS's Python libraries on request.
type workshop struct{ gateway.Agent }

func openWorkshop(ctx context.Context) workshop {
	return workshop{suite.Load("agent/workshop.yaml").RunPython("workshop", workshopProgram).Deploy(ctx).Agent("workshop")}
}

// expect takes one step a line. After " => " stands the shape of its result. A step with none must not raise.
func (w workshop) expect(ctx context.Context, script string) {
	GinkgoHelper()
	var calls, shapes []string
	for line := range strings.Lines(strings.TrimSpace(script)) {
		call, shape, _ := strings.Cut(strings.TrimSpace(line), " => ")
		calls, shapes = append(calls, call), append(shapes, shape)
	}
	var results []json.RawMessage
	Expect(w.JSON(ctx, http.MethodPost, "/steps", calls, &results)).To(Succeed())
	Expect(results).To(HaveLen(len(calls)))
	for i, shape := range shapes {
		if shape == "" {
			Expect(results[i]).NotTo(HaveShape(`{raised: <any>}`), "step %d, %s", i+1, calls[i])
		} else {
			Expect(results[i]).To(HaveShape(shape), "step %d, %s", i+1, calls[i])
		}
	}
}
