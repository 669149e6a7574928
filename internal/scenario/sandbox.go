package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// readySandbox tells the sandbox what a scenario's pods run, and what they may reach.
func (o Options) readySandbox(ctx context.Context, run *session.Session, layout *proxy.Layout, namespace string) error {
	box := run.Info.Sandbox
	if err := checkIsolation(box, run.Settings.Isolation); err != nil {
		return err
	}
	if reason := box.NeedsContainers(); reason != nil {
		if err := readyBareProcesses(ctx, run, layout, namespace, reason); err != nil {
			return err
		}
	}
	grant := sandbox.Grant{
		Grant:        podnet.Grant{Hosts: o.AllowHosts},
		Images:       []byte(format.JSON(layout.Images)),
		Containers:   layout.Containers(),
		TimeoutScale: run.Settings.TimeoutScale,
	}
	grant.Folder, _ = filepath.Abs(layout.Path(".")) // it was read from there
	if file := os.Getenv("SSL_CERT_FILE"); file != "" {
		grant.CAFile, _ = filepath.Abs(file)
	}
	for name, api := range layout.HTTP {
		grant.APIs = append(grant.APIs, podnet.API{URL: api.Replaces, ServedAt: proxy.APIAddress(podnet.Caller, name)})
	}
	if err := box.Grant(ctx, namespace, grant); err != nil {
		return fmt.Errorf("%s: %w", layout.Position("images"), err)
	}
	return nil
}

// checkIsolation lets a user's code run unconfined only where the user has asked for that.
func checkIsolation(box *sandbox.Description, asked settings.Isolation) error {
	if box.Isolation == "" {
		return errors.New("an earlier release started this sandbox, and its pods have no isolation; run sandbox down, then sandbox up")
	}
	if box.Isolation != settings.NoIsolation || box.Weaker == "" || asked == settings.NoIsolation {
		return nil
	}
	return &failure.Failure{
		Cause:    "nothing here keeps a scenario's tools from your files and your network",
		Expected: "the isolation containers or processes",
		Observed: box.Weaker,
		Hint:     "--isolation=none runs the scenario all the same",
		Layer:    failure.InCluster,
	}
}

// readyBareProcesses does what it can for pods that have no DNS, and refuses what needs one.
func readyBareProcesses(ctx context.Context, run *session.Session, layout *proxy.Layout, namespace string, whyNoContainers error) error {
	if err := refuseHiddenAPIs(layout.Scenario, whyNoContainers); err != nil {
		return err
	}
	if services := layout.Objects.Names("Service"); services != nil {
		run.Spec.Notes = append(run.Spec.Notes, fmt.Sprintf(
			"Note: in %s, only a client that uses HTTP_PROXY or a postgres:// URL reaches the Service %s; any other needs a container: %s",
			layout.Name, strings.Join(services, ", "), whyNoContainers))
	}
	if len(layout.HTTP) == 0 {
		return nil
	}
	address, err := run.Info.Sandbox.Forward(ctx, namespace, proxy.HostPort)
	if err == nil {
		layout.LeadAPIsTo(address)
	}
	return err
}

// refuseHiddenAPIs is for a target that leads a pod to an API only by replacing its address.
func refuseHiddenAPIs(s *format.Scenario, whyNoContainers error) error {
	if len(s.HiddenAPIs) == 0 {
		return nil
	}
	name := s.HiddenAPIs[0]
	return &failure.Failure{
		Cause:    fmt.Sprintf("the manifests do not have the text %q, so nothing would be led to %s", s.HTTP[name].Replaces, name),
		Location: s.Position("http", name, "replaces"),
		Expected: "that address in a variable, or the sandbox's containers, which catch it inside a program too",
		Observed: whyNoContainers.Error(),
		Layer:    failure.InCluster,
	}
}

// refusedAtStart names the hosts that a namespace's pods were kept from as they started, or is "".
func refusedAtStart(ctx context.Context, run *session.Session, namespace string) string {
	if run.Info.Sandbox == nil {
		return ""
	}
	mark, _ := run.Info.Sandbox.Mark(ctx, namespace) // it only adds to a failure
	var hosts []string
	for _, refusal := range mark.Refusals {
		hosts = append(hosts, refusal.Host)
	}
	return runner.RefusalHint(slices.Compact(slices.Sorted(slices.Values(hosts))))
}
