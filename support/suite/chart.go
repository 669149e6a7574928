package suite

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
)

// ChartDefaults reads the chart's own values. The spec needs capability.Chart.
func ChartDefaults(ctx context.Context) (json.RawMessage, error) {
	values, err := own.Release().DefaultValues(ctx)
	if err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON(values)
}

// RenderChart gives what the chart would install in a namespace, with values in YAML over its own.
// It changes nothing. The spec needs capability.Chart.
func RenderChart(ctx context.Context, namespace, values string) ([]*unstructured.Unstructured, error) {
	return own.Release().Render(ctx, namespace, values)
}

// A Chart is the operator's release, while specs give it other values.
type Chart struct{ variation *target.Variation }

// VaryChart removes the fixtures, which other values would restart. The release gets its own values back when the spec,
// or for a BeforeAll the container, ends. The spec must be Serial, and needs capability.ChartUpgrades.
func VaryChart(ctx context.Context) Chart {
	worker.SetUp(own.RemoveFixtures(ctx))
	variation, err := own.Release().Vary(ctx, own.Namespace.Client)
	worker.CleanUp(variation.End)
	worker.SetUp(err)
	return Chart{variation}
}

// Upgrade lays values, in YAML, over those that the release was installed with, and waits for an operator that has them.
func (c Chart) Upgrade(ctx context.Context, values string) {
	own.Step("upgrading the chart")
	worker.SetUp(c.variation.Upgrade(ctx, values))
}

// UpgradeInPlace is Upgrade for values that the operator is to notice while it runs.
func (c Chart) UpgradeInPlace(ctx context.Context, values string) {
	own.Step("upgrading the chart under the running operator")
	worker.SetUp(c.variation.UpgradeInPlace(ctx, values))
}
