package suite

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/evidence"
	"github.com/kaos-acceptance/kaos-acceptance/support/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
	"github.com/kaos-acceptance/kaos-acceptance/support/trace"
)

const (
	recordEntry = "kaos-acceptance record"
	// The evidence folder has longer bodies.
	reportedBodyBytes = 1500
)

// current is what is known so far of the running spec.
var current specState

type specState struct {
	report.Spec
	expected  known.List
	settingUp int
	// waitingOn is the resource whose pod the spec is waiting for.
	waitingOn *cluster.Ref
}

// Contract compares one observed object with the expected one, and puts both in the report.
func Contract(observed, expected any) {
	asJSON := func(value any) json.RawMessage {
		var tree any
		text, err := json.Marshal(value)
		gomega.Expect(errors.Join(err, json.Unmarshal(text, &tree))).To(gomega.Succeed())
		text, _ = json.Marshal(redact.Tree(tree)) // it was JSON a moment ago
		return text
	}
	current.Comparisons = append(current.Comparisons, report.Comparison{Expected: asJSON(expected), Observed: asJSON(observed)})
	gomega.Expect(observed).To(gomega.Equal(expected))
}

// recordSpec runs after each spec and before its cleanup. It hands the record to the first process in Ginkgo's report.
func recordSpec(ctx ginkgo.SpecContext) {
	defer func() { current = specState{} }()
	spec := ginkgo.CurrentSpecReport()
	current.Namespace = process.namespace.Name
	current.Exchanges = process.gateway.Trace.Drain()
	if spec.State.Is(types.SpecStateFailed|types.SpecStatePanicked|types.SpecStateTimedout) && !targetLost() {
		current.Failure = &report.Failure{Layer: failedLayer(ctx, spec), Evidence: saveEvidence(ctx, spec)}
		process.gateway.Trace.Drain()
		for _, app := range process.apps {
			app.keep = process.settings.Keep
		}
		process.keeping = process.settings.Keep
	}
	for i := range current.Exchanges {
		exchange := &current.Exchanges[i]
		exchange.Request, exchange.Response = redact.Clip(exchange.Request, reportedBodyBytes), redact.Clip(exchange.Response, reportedBodyBytes)
	}
	record, err := json.Marshal(current.Spec)
	must(err)
	ginkgo.AddReportEntry(recordEntry, string(record), ginkgo.ReportEntryVisibilityNever)
}

// failedLayer names the layer of the observation that failed. The cause may lie behind it.
func failedLayer(ctx context.Context, spec types.SpecReport) string {
	// The recording model is only a witness: what it received is the doing of whoever was called last.
	var last trace.Exchange
	for _, exchange := range current.Exchanges {
		if !strings.Contains(exchange.Path, sharedRecorder) {
			last = exchange
		}
	}
	read := process.namespace.LastRequest()
	if ref := current.waitingOn; ref != nil {
		if trouble := ref.Trouble(ctx); errors.Is(trouble, cluster.ErrCrashed) {
			return evidence.LayerOf(ref.Kind)
		} else if trouble != nil {
			return evidence.Cluster
		}
	}
	switch {
	case strings.Contains(spec.Failure.Message, "to be accepted by its Gateway"):
		return evidence.Route
	case last.At.After(read.At):
		return evidence.LayerBehind(last)
	case read.At.Before(spec.StartTime): // it observed nothing, as with a mistake in the spec itself
		return ""
	case read.Failed:
		return evidence.Cluster
	}
	return evidence.Operator
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

func saveEvidence(ctx context.Context, spec types.SpecReport) string {
	ctx, cancel := context.WithTimeout(ctx, timeouts.Call)
	defer cancel()
	scene := evidence.Scene{
		Client: process.namespace.Client, Gateway: process.gateway, OperatorLog: operatorLog,
		Message: spec.FullText() + "\n" + spec.Failure.Location.String() + "\n\n" + spec.Failure.Message, Exchanges: current.Exchanges,
	}
	for _, app := range append([]*App{process.shared}, process.apps...) {
		if app != nil {
			scene.Resources = append(scene.Resources, app.workloads()...)
		}
	}
	name := notInFileName.ReplaceAllString(strings.ToLower(spec.FullText()), "-")
	name = fmt.Sprintf("%.60s-%.3x", name, sha256.Sum256([]byte(spec.FullText())))
	dir := filepath.Join(process.settings.Artifacts, "evidence", process.info.Run, name)
	if err := scene.Save(ctx, dir); err != nil {
		return "not saved: " + err.Error()
	}
	return checkout.Short(dir)
}

func operatorLog(ctx context.Context) (string, error) {
	const lines = 2000
	if sandbox := process.info.Sandbox; sandbox != nil {
		if _, builtIn := sandbox.Components.Find(component.Operator); builtIn {
			return sandbox.StandInLog(lines)
		}
	}
	c := process.namespace.Client
	operator, err := target.FindOperator(ctx, c)
	if operator == nil {
		return "", errors.Join(errors.New("the operator's Deployment is not visible"), err)
	}
	var pods corev1.PodList
	if err := c.List(ctx, &pods, client.InNamespace(operator.Namespace), client.MatchingLabels(operator.Spec.Selector.MatchLabels)); len(pods.Items) == 0 {
		return "", errors.Join(errors.New("the operator has no pod"), err)
	}
	return c.Log(ctx, pods.Items[0], target.OperatorContainer(operator).Name, false, lines)
}
