package acceptance

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed programs/collector.py
var collectorProgram string

// A signal is a span, a metric's point or a log record. Value is a span's milliseconds, or a point's sum.
type signal struct {
	Name, Service, Trace, ID, Parent, Unit string
	Kind, Status                           int
	Value                                  float64
	Events                                 []string
	Resource, Attributes                   map[string]any
}

// A traced team exports to a collector.
type traced struct{ *suite.App }

// deployTraced deploys the collector, and then these agents of manifests/team/traced.yaml.
func deployTraced(ctx context.Context, names ...string) traced {
	GinkgoHelper()
	app := load("team/traced.yaml").RunPython("collector", collectorProgram)
	app.Deploy(ctx, "collector")
	return traced{app.Deploy(ctx, names...)}
}

// newTrace gives a client whose requests continue a new trace.
func newTrace(agent gateway.Agent) (caller gateway.Agent, trace string) {
	sum := sha256.Sum256([]byte(suite.Unique("trace")))
	trace = hex.EncodeToString(sum[:16])
	return agent.As("traceparent", "00-"+trace+"-00f067aa0ba902b7-01"), trace
}

// read lists the signals that the collector has for a query.
func (t traced) read(ctx context.Context, query string) (signals []signal, err error) {
	err = t.Route("collector").JSON(ctx, http.MethodGet, query, nil, &signals)
	return signals, err
}

// one waits for a signal with that name and shape. The query is "/spans?trace=...", or the like.
func (t traced) one(ctx context.Context, query, name, shape string, args ...any) signal {
	GinkgoHelper()
	var found []signal
	query += "&name=" + url.QueryEscape(name)
	Eventually(ctx, t.read).WithArguments(query).Should(ContainElement(HaveShape(shape, args...), &found))
	return found[0]
}

// total sums a metric of the boss over the points that have these attributes.
func (t traced) total(ctx context.Context, name, attributes string, args ...any) (sum float64) {
	GinkgoHelper()
	for _, point := range must(t.read(ctx, "/metrics?service="+t.Name("boss")+"&name="+name)) {
		if must(HaveShape(attributes, args...).Match(point.Attributes)) {
			sum += point.Value
		}
	}
	return sum
}

// durationOf waits for a task's duration. All that the boss had counted by its end is exported with it.
func (t traced) durationOf(ctx context.Context, task gateway.Task) signal {
	GinkgoHelper()
	return t.one(ctx, "/metrics?service="+t.Name("boss"), "kaos.task.duration", `{Attributes: {task.id: %s}}`, task.ID)
}

// settle waits until all that the boss has counted is exported. It takes a task to tell.
func (t traced) settle(ctx context.Context) {
	GinkgoHelper()
	marker := suite.Unique("Marker")
	suite.Script(ctx, marker, script.Say("Marked."))
	t.durationOf(ctx, must(t.Agent("boss").SendMessage(ctx, gateway.Message(marker))))
}
