package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// detectFields asks the Agent CRD's schema about each optional field, by a strict dry run.
// Unlike reading the CRD, that needs no permission outside the namespace.
func (t *Target) detectFields(ctx context.Context, probe *cluster.Bundle) error {
	for name, field := range map[capability.Name]struct {
		path  string
		value any
	}{
		capability.AutonomousConfig:  {"spec.config.autonomous.goal", "probe"},
		capability.AutonomousEnabled: {"spec.config.autonomous.enabled", true},
		capability.PromptFields:      {"spec.config.systemPrompt", "probe"},
		capability.TaskConfig:        {"spec.config.taskConfig.maxIterations", int64(1)},
	} {
		agent := probe.Render("agent")
		if err := unstructured.SetNestedField(agent.Object, field.value, strings.Split(field.path, ".")...); err != nil {
			return err
		}
		err := t.client.ApplyStrictly(ctx, agent, client.DryRunAll, client.ForceOwnership)
		if err != nil && strings.Contains(err.Error(), "field not declared in schema") {
			t.Missing[name] = "the Agent CRD has no " + field.path
		} else if err != nil {
			return fmt.Errorf("trying %s on the Agent CRD: %w", field.path, err)
		}
	}
	return nil
}

// detectLaterKinds looks for the kinds that not every release has, and for the permission to use them.
func (t *Target) detectLaterKinds(ctx context.Context) error {
	for name, plural := range map[capability.Name]string{capability.MemoryStore: "memorystores", capability.AccessGrant: "accessgrants"} {
		if served, err := t.client.Serves(ctx, kinds.Group+"/"+kinds.Version, plural); err != nil {
			return err
		} else if !served {
			t.Missing[name] = "there is no CRD for " + plural
		}
	}
	lacking, err := t.lackingPermissions(ctx, [][3]string{
		{kinds.Group, "memorystores", writeVerbs}, {kinds.Group, "accessgrants", "create patch"},
		{"", "persistentvolumeclaims", "get"}, {"policy", "poddisruptionbudgets", "get"},
	})
	if lacking != "" {
		t.Missing[capability.LaterKinds] = "this user lacks permissions on " + lacking + "; `kaos-acceptance role` prints a Role that has them"
	}
	return err
}

// FindOperator returns the operator's Deployment, or nil if there is none.
func FindOperator(ctx context.Context, c *cluster.Client) (*appsv1.Deployment, error) {
	for _, selector := range []client.MatchingLabels{{"app.kubernetes.io/name": "kaos-operator"}, {}} {
		var deployments appsv1.DeploymentList
		if err := c.List(ctx, &deployments, selector); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(deployments.Items, func(d appsv1.Deployment) bool {
			return len(selector) > 0 || strings.Contains(OperatorContainer(&d).Image, "kaos-operator")
		})
		if i >= 0 {
			return &deployments.Items[i], nil
		}
	}
	return nil, nil
}

// OperatorContainer is the container that runs the operator.
func OperatorContainer(deployment *appsv1.Deployment) corev1.Container {
	containers := deployment.Spec.Template.Spec.Containers
	for _, container := range containers {
		if container.Name == "manager" {
			return container
		}
	}
	return containers[0]
}
