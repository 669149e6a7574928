package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/egress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

var policyKey = cluster.Key("NetworkPolicy", egress.Name)

// CheckClusterHosts refuses the hosts that no pod of a cluster could reach. It makes no request.
func (o Options) CheckClusterHosts() (problems error) {
	for _, host := range o.AllowHosts {
		if err := egress.CheckHost(host); err != nil {
			problems = errors.Join(problems, fmt.Errorf("--allow-host %s: %w", host, err))
		}
	}
	return problems
}

// confine gives a copy on a cluster its NetworkPolicies. The sandbox has its own means.
func (o Options) confine(ctx context.Context, run *session.Session, layout *proxy.Layout) error {
	if run.Info.Sandbox != nil {
		return nil
	}
	if err := o.CheckClusterHosts(); err != nil {
		return err
	}
	if run.Settings.Isolation == settings.NoIsolation {
		const warning = "WARNING: with --isolation=none, the pods of %s reach whatever the cluster lets them, real databases and APIs too"
		run.Spec.Notes = append(run.Spec.Notes, fmt.Sprintf(warning, layout.Name))
		return nil
	}
	for _, object := range layout.Copy.Objects {
		if strings.Contains(format.JSON(object.Field("spec")), `"hostNetwork":true`) {
			const refusal = "%s has hostNetwork, which no NetworkPolicy holds; add skip: [%[1]s] to the scenario. Or %s"
			return fmt.Errorf(refusal, object.Key(), egress.WayOut)
		}
	}
	resolver := egress.NewResolver(run.Namespace, run.Info.Limits.React)
	rules, err := o.egressRules(ctx, resolver, layout)
	if err != nil {
		return err
	}
	allowed := slices.Concat([]string{"DNS"}, o.AllowHosts)
	for _, host := range run.Info.OperatorHosts {
		destinations, err := resolver.Service(ctx, host)
		switch {
		case err == nil:
			rules.Allowed = append(rules.Allowed, destinations...)
			allowed = append(allowed, host+" (which the operator names)")
		case !errors.Is(err, egress.ErrNoService):
			run.Spec.Notes = append(run.Spec.Notes, fmt.Sprintf("Note: the operator names %s, which stays out of reach: %s", host, err))
		}
	}
	layout.Confine(egress.Objects(rules.Policies()...))
	layout.Changes = append(layout.Changes, describeRules(rules, allowed)...)
	return nil
}

func (o Options) egressRules(ctx context.Context, resolver egress.Resolver, layout *proxy.Layout) (rules egress.Rules, err error) {
	for _, host := range o.AllowHosts {
		destinations, err := resolver.Host(ctx, host)
		if err != nil {
			return rules, fmt.Errorf("--allow-host %s: %w", host, err)
		}
		rules.Allowed = append(rules.Allowed, destinations...)
	}
	rules.Stores = layout.Copy.Names(cluster.MemoryStore)
	if o.Live {
		rules.Models = layout.Copy.Names(cluster.ModelAPI)
	}
	for _, server := range layout.Copy.All(cluster.MCPServer) {
		if server.Text("spec", "runtime") == "kubernetes" {
			rules.APIClients = append(rules.APIClients, server.GetName())
		}
	}
	if rules.APIClients == nil {
		return rules, nil
	}
	rules.APIServer, err = resolver.Service(ctx, egress.APIServer)
	if err != nil {
		const refusal = "the MCPServer %s needs the API server, whose address cannot be read: %w; grant that, or stub the server"
		return rules, fmt.Errorf(refusal, rules.APIClients[0], err)
	}
	return rules, nil
}

func describeRules(rules egress.Rules, allowed []string) []string {
	changes := []string{policyKey + " is added, and lets nothing leave the namespace but calls to: " + strings.Join(allowed, ", ")}
	for _, name := range rules.Stores {
		changes = append(changes, cluster.Key(cluster.MemoryStore, name)+" is exempt from the egress policy, since it downloads a tokenizer")
	}
	for _, name := range rules.Models {
		changes = append(changes, cluster.Key(cluster.ModelAPI, name)+" is exempt from the egress policy, since the run is live")
	}
	for _, name := range rules.APIClients {
		changes = append(changes, cluster.Key(cluster.MCPServer, name)+" may also reach the API server")
	}
	return changes
}

// enforce applies the policies among the keys, and checks them before any pod of the user's starts. It gives the keys that are left.
func enforce(ctx context.Context, run *session.Session, app *deploy.App, keys []string) (left []string, err error) {
	if !slices.Contains(keys, policyKey) {
		return keys, nil
	}
	var first, policies []string
	for _, key := range keys {
		switch {
		case app.Ref(key).Kind == "Secret", key == proxy.ProxyKey: // an overlay may give the proxy a pull secret of the manifests
			first = append(first, key)
		case strings.HasPrefix(key, policyKey):
			policies = append(policies, key)
		default:
			left = append(left, key)
		}
	}
	if err := errors.Join(run.Common.Start(ctx, deploy.Recorder), app.Start(ctx, first...)); err != nil {
		return nil, err
	}
	if err := run.Common.Await(ctx, deploy.Recorder); err != nil {
		return nil, err
	}
	if err := app.Await(ctx, proxy.ProxyKey); err != nil {
		return nil, err
	}
	route := recorder.WithSecret(app.Route(proxy.ProxyKey), run.Secret)
	return left, egress.Probe{Scenario: app, Common: run.Common, Proxy: route, Policies: policies}.Run(ctx)
}
