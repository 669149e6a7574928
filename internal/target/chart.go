package target

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// detectChart finds out whether the operator is from a chart that this run knows, and may change.
func (t *Target) detectChart(ctx context.Context) {
	var reason string
	switch {
	case slices.Contains(t.Components, sandbox.StandIn):
		reason = "the operator is the stand-in; --chart and --operator give the sandbox a real one"
	case t.Platform().Local() && t.settings.Chart+t.settings.KAOS != "": // checkRelease compares it with a sandbox that is up
		return
	default:
		if records, _ := t.releaseRecords(ctx, labels.Set{installerLabel: t.Run}); len(records) > 0 {
			return
		}
		reason = "this run has not installed the operator"
	}
	t.Missing[capability.Chart], t.Missing[capability.ChartUpgrades] = reason, reason
}

// OtherUse says what needs the operator beside this run, or is "".
func (t *Target) OtherUse(ctx context.Context) (string, error) {
	err := t.checkOperatorUnused(ctx, labels.Set{cluster.RunLabel: t.Run}.AsSelector())
	switch {
	case cluster.IsHopeless(err):
		return err.Error(), nil
	case errors.Is(err, errFinalizing):
		return "", nil
	}
	return "", err
}

// DefaultValues reads the chart's own values, as YAML.
func (r *Release) DefaultValues(ctx context.Context) ([]byte, error) {
	return r.helm(ctx, nil, append([]string{"show", "values"}, r.chart()...)...)
}

// Render gives what the chart would install in a namespace, with these values over its own. It changes nothing.
func (r *Release) Render(ctx context.Context, namespace, values string) ([]*unstructured.Unstructured, error) {
	args := append([]string{"template", releaseName, "--namespace", namespace, "--values", "-"}, r.chart()...)
	text, err := r.helm(ctx, []byte(values), args...)
	if err != nil {
		return nil, err
	}
	return cluster.DecodeLeniently(text)
}

// A Variation gives the installed release other values for a while.
type Variation struct {
	release *Release
	client  *cluster.Client
	// installed is the file with the values that the release had, and current is what lies over them now.
	installed, current string
	// unsettled is true while the release or the operator may have other values than those.
	unsettled bool
}

// Vary changes no value yet. End it either way.
func (r *Release) Vary(ctx context.Context, c *cluster.Client) (*Variation, error) {
	v := &Variation{release: r, client: c}
	values, err := r.helm(ctx, nil, "get", "values", releaseName, "--output", "json")
	if err != nil {
		return v, err
	}
	file, err := os.CreateTemp("", "kaos-acceptance-values-") // only this user can read it
	if err != nil {
		return v, err
	}
	v.installed = file.Name()
	_, err = file.Write(values)
	return v, errors.Join(err, file.Close(), v.annotateGateways(ctx, `"keep"`))
}

// annotateGateways keeps Helm from deleting the Gateway, whose address the run is using.
func (v *Variation) annotateGateways(ctx context.Context, jsonPolicy string) error {
	var gateways gatewayv1.GatewayList
	err := v.client.List(ctx, &gateways, client.InNamespace(releaseNamespace))
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{"helm.sh/resource-policy":%s}}}`, jsonPolicy))
	for _, gateway := range gateways.Items {
		if gateway.Annotations["meta.helm.sh/release-name"] == releaseName {
			err = errors.Join(err, v.client.Patch(ctx, &gateway, patch))
		}
	}
	return err
}

// Upgrade lays values, in YAML, over those that the release had. The operator starts anew, since it reads them only then.
func (v *Variation) Upgrade(ctx context.Context, values string) error {
	if values == v.current && !v.unsettled {
		return nil
	}
	v.unsettled = true
	if err := errors.Join(stopOperator(ctx, v.client), v.releaseLease(ctx)); err != nil {
		return err
	}
	if err := v.UpgradeInPlace(ctx, values); err != nil {
		return err
	}
	if err := awaitOperator(ctx, v.client); err != nil {
		return err
	}
	v.current, v.unsettled = values, false
	return nil
}

// UpgradeInPlace is Upgrade as Helm alone does it, which leaves the operator running.
func (v *Variation) UpgradeInPlace(ctx context.Context, values string) error {
	v.unsettled = true
	args := []string{"upgrade", releaseName, "--reset-values", "--values", v.installed, "--values", "-"}
	_, err := v.release.helm(ctx, []byte(values), append(args, v.release.chart()...)...)
	return err
}

// releaseLease spares the new operator the wait for that of the old one.
func (v *Variation) releaseLease(ctx context.Context) error {
	var leases coordinationv1.LeaseList
	err := v.client.List(ctx, &leases, client.InNamespace(releaseNamespace))
	for _, lease := range leases.Items {
		if strings.HasSuffix(lease.Name, "."+kinds.Group) {
			err = errors.Join(err, client.IgnoreNotFound(v.client.Delete(ctx, &lease)))
		}
	}
	return err
}

// End puts back the values that the release had.
func (v *Variation) End(ctx context.Context) error {
	if v.installed == "" {
		return nil
	}
	if err := errors.Join(v.Upgrade(ctx, ""), v.annotateGateways(ctx, "null"), os.Remove(v.installed)); err != nil {
		return fmt.Errorf("putting back the chart's values: %w; helm history %s -n %s lists its revisions", err, releaseName, releaseNamespace)
	}
	return nil
}
