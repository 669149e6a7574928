package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/evidence"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// The evidence folder has longer bodies.
const reportedBodyBytes = 1500

// Track makes an app part of the evidence of failed specs, until the returned function removes it.
func (s *Session) Track(bundle *cluster.Bundle) (*deploy.App, func(context.Context) error) {
	app := s.Adopt(bundle)
	s.apps = append(s.apps, app)
	return app, func(ctx context.Context) error {
		s.apps = slices.DeleteFunc(s.apps, func(other *deploy.App) bool { return other == app })
		if slices.Contains(s.kept, app) {
			return nil
		}
		return app.Remove(ctx)
	}
}

// ExtraNamespace creates one more namespace, and returns the function that removes it.
func (s *Session) ExtraNamespace(ctx context.Context) (*cluster.Namespace, func(context.Context) error, error) {
	return s.ExtraNamespaceOr(ctx, "")
}

// ExtraNamespaceOr is ExtraNamespace, unless one is given.
func (s *Session) ExtraNamespaceOr(ctx context.Context, given string) (*cluster.Namespace, func(context.Context) error, error) {
	own, keptBefore := s.Namespace, len(s.kept)
	namespace, err := own.OpenNamespace(ctx, own.Run, own.Unique()[len(own.Run)+1:], given)
	return namespace, func(ctx context.Context) error {
		if len(s.kept) > keptBefore {
			return namespace.Abandon(ctx)
		}
		return namespace.Close(ctx)
	}, err
}

// Lacks gives the reason why the target lacks a capability, or "". It reads the agent card
// when that is first needed, since it takes a running agent.
func (s *Session) Lacks(ctx context.Context, name capability.Name) (string, error) {
	missing := s.Info.Missing
	if _, known := missing[name]; !known && name == capability.ChartUpgrades {
		return s.lacksChartUpgrades(ctx)
	}
	if _, known := missing[name]; known || name != capability.A2A && name != capability.Streaming {
		return missing[name], nil
	}
	if err := s.Common.Start(ctx, "common-agent"); err != nil {
		return "", err
	} else if err := s.Common.Await(ctx, "common-agent"); err != nil {
		return "", err
	}
	card, err := gateway.Agent{Route: s.Common.Route("common-agent")}.Card(ctx)
	if err != nil {
		return "", err
	}
	missing[capability.A2A], missing[capability.Streaming] = "", ""
	if !slices.Contains(card.SupportedProtocols, "jsonrpc") {
		missing[capability.A2A] = "the agent card lists no jsonrpc protocol"
	}
	if !card.Capabilities.Streaming && missing[capability.A2A] != "" { // with A2A, the flag is about tasks and not chats
		missing[capability.Streaming] = "the agent card declares no streaming"
	}
	return missing[name], nil
}

// BeginSpec forgets the requests since the last spec ended, which are those of its evidence and its cleanup.
func (s *Session) BeginSpec() {
	s.Gateway.Trace.Drain()
	s.retries = retry.Count()
	s.ForgetLastSpec()
}

// Conclude gives the running spec its outcome, and by that its verdict.
func (s *Session) Conclude(outcome report.Outcome) {
	s.Spec.Outcome = outcome
	s.Spec.Retries = retry.Count() - s.retries
	s.Spec.Spec = s.Rules().Spec(s.Spec)
}

// EndSpec gives the running spec's result, and forgets it. For one that broke and is red, it saves the evidence first.
func (s *Session) EndSpec(ctx context.Context, began time.Time) verdict.Result {
	result := s.Spec
	result.Namespace = s.Namespace.Name
	result.Exchanges = s.Gateway.Trace.Drain()
	result.Pods, result.PodWaits = s.Pods, s.Waits

	s.Spec = verdict.Result{}
	s.Pods, s.Waits = 0, 0

	broke := result.Outcome != report.Held && result.Outcome != report.Lacking
	if broke && result.Verdict.Red() && !s.Lost() {
		s.explain(&result.Spec, began)
		if !s.MetBrokenFixture() { // the first spec to meet it has the evidence
			s.findCauses(ctx, &result)
			s.saveEvidence(ctx, &result.Spec)
		}
		s.Gateway.Trace.Drain()
		if s.Settings.Keep {
			s.keeping = true
			s.kept = slices.Concat(s.kept, s.apps, []*deploy.App{s.Shared})
		}
	}
	for _, texts := range [][]string{result.Notes, result.Reasons, result.Unchecked} {
		for i, text := range texts {
			texts[i] = redact.Text(text)
		}
	}
	for i := range result.Exchanges {
		exchange := &result.Exchanges[i]
		exchange.Request, exchange.Response = redact.Clip(exchange.Request, reportedBodyBytes), redact.Clip(exchange.Response, reportedBodyBytes)
	}
	return result
}

// explain adds to a failure what only the session has seen.
func (s *Session) explain(spec *report.Spec, began time.Time) {
	f := spec.Failure
	if f.Conversation != "" { // a scenario's checker knows better
		return
	}
	if f.Layer == "" {
		f.Layer = layerOf(spec.Exchanges, s.Namespace.LastRequest(), began)
	}
	f.Hint = strings.TrimSpace(s.networkHint() + "\n" + f.Hint)
}

// layerOf names the layer of a spec's last observation. The cause may lie behind it.
func layerOf(exchanges []trace.Exchange, read cluster.Request, began time.Time) string {
	// The recording model is only a witness: what it received is the doing of whoever was called last.
	var last trace.Exchange
	for _, exchange := range exchanges {
		if !strings.Contains(exchange.Path, deploy.Recorder) {
			last = exchange
		}
	}
	switch {
	case last.At.After(read.At):
		return evidence.LayerBehind(last)
	case read.At.Before(began): // it observed nothing, as with a mistake in the spec itself
		return ""
	case read.Failed:
		return failure.InCluster
	}
	return failure.InOperator
}

// anyEvidence reports whether a spec of any process has been red.
func (s *Session) anyEvidence() bool {
	_, err := os.Stat(filepath.Join(s.Settings.Artifacts, "evidence", s.Info.Run))
	return err == nil
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

func (s *Session) saveEvidence(ctx context.Context, spec *report.Spec) {
	ctx, cancel := context.WithTimeout(ctx, s.Info.Limits.Call)
	defer cancel()
	scene := evidence.Scene{
		Client: s.Namespace.Client, Gateway: s.Gateway, Exchanges: spec.Exchanges,
		Message: spec.Text + "\n" + spec.Failure.Location + "\n\n" + spec.Failure.Message,
		OperatorLog: func(ctx context.Context) (string, error) {
			return s.Info.Platform().OperatorLog(ctx, s.Namespace.Client)
		},
	}
	for _, app := range append([]*deploy.App{s.Common, s.Shared}, s.apps...) {
		scene.Resources = append(scene.Resources, app.Workloads()...)
		scene.BuiltIn = append(scene.BuiltIn, app.BuiltInWorkloads()...)
	}
	name := fmt.Sprintf("%.60s-%.3x", notInFileName.ReplaceAllString(strings.ToLower(spec.Text), "-"), sha256.Sum256([]byte(spec.Text)))
	inside := path.Join("evidence", s.Info.Run, name)
	dir := filepath.Join(s.Settings.Artifacts, inside)
	if err := scene.Save(ctx, dir); err != nil {
		spec.Failure.Evidence = "not saved: " + err.Error()
		return
	}
	spec.Failure.Evidence = checkout.Short(dir)
	_ = fs.WalkDir(os.DirFS(s.Settings.Artifacts), inside, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			spec.Files = append(spec.Files, file)
		}
		return nil
	})
}
