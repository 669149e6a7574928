package target

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

var (
	taggedVersion  = regexp.MustCompile(`:(?:main-)?v?(\d+\.\d+\.\d+[\w.-]*)$`)
	versionInLabel = regexp.MustCompile(`\d+\.\d+\.\d+[\w.-]*$`)
)

// detectVersions reads image tags and the chart's labels for the parts that a sandbox has not described.
func (t *Target) detectVersions(ctx context.Context, probe *cluster.Bundle) error {
	add := func(part component.Component) {
		if _, described := t.Components.Find(part.Name); !described {
			t.Components = append(t.Components, part)
		}
	}
	add(component.Component{Name: component.CLI, Version: tools.Pinned("kaos-cli"), Real: true, Note: "the Python package kaos-cli"})
	var chart chartVersion
	if operator, _ := FindOperator(ctx, t.client); operator == nil {
		add(component.Component{Name: component.Operator, Version: component.Unknown, Real: true, Note: "its Deployment is not visible"})
	} else if image := OperatorContainer(operator).Image; strings.HasPrefix(image, sandbox.StandInImage) {
		add(sandbox.StandIn)
	} else {
		chart = chartOf(operator)
		add(chart.describe(component.Operator, image))
		if image := t.operatorSetting(ctx, operator, "DEFAULT_MEMORY_SERVICE_IMAGE"); image != "" {
			add(chart.describe(component.MemoryStore, image))
		}
	}
	if t.Missing[capability.MemoryStore] == "" {
		add(component.Component{Name: component.MemoryStore, Version: component.Unknown, Real: true, Note: "the operator's settings are not visible; set E2E_VERSIONS"})
	}
	for _, runtime := range [][2]string{{component.Agent, "agent"}, {component.LiteLLM, "model"}, {component.PythonString, "tools"}} {
		err := cluster.Until(ctx, func(ctx context.Context) error {
			deployment, err := probe.Ref(runtime[1]).Deployment(ctx)
			if err != nil {
				state, _ := probe.Ref(runtime[1]).State(ctx)
				return fmt.Errorf("the operator makes no Deployment for %s; check its log", state.GomegaString())
			}
			add(chart.describe(runtime[0], deployment.Spec.Template.Spec.Containers[0].Image))
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, name := range component.OfKAOS {
		if version, given := t.settings.Versions[name]; given {
			add(component.Component{Name: name, Real: true})
			i := slices.IndexFunc(t.Components, func(part component.Component) bool { return part.Name == name })
			t.Components[i].Version, t.Components[i].Note = version, "from E2E_VERSIONS"
		}
	}
	return nil
}

// operatorSetting reads a variable that the chart gives the operator through a ConfigMap. It is "" where that is not visible.
func (t *Target) operatorSetting(ctx context.Context, operator *appsv1.Deployment, name string) string {
	var settings corev1.ConfigMap
	for _, source := range OperatorContainer(operator).EnvFrom {
		if ref := source.ConfigMapRef; ref != nil && settings.Data[name] == "" {
			_ = t.client.Get(ctx, client.ObjectKey{Namespace: operator.Namespace, Name: ref.Name}, &settings)
		}
	}
	return settings.Data[name]
}

// A chartVersion is the release that a chart's labels name, and the tag that it gives KAOS's images.
type chartVersion struct{ release, tag string }

func chartOf(operator *appsv1.Deployment) chartVersion {
	named := cmp.Or(versionInLabel.FindString(operator.Labels["helm.sh/chart"]), versionInLabel.FindString(operator.Labels["app.kubernetes.io/version"]))
	return chartVersion{release: named, tag: fromImage("", OperatorContainer(operator).Image).Version}
}

// describe prefers the chart's labels to a -dev tag, which a published chart has whatever its own version.
// An image with any other tag was chosen by somebody, or left behind.
func (c chartVersion) describe(name, image string) component.Component {
	part := fromImage(name, image)
	if c.release != "" && part.Version == c.tag && strings.HasSuffix(c.tag, "-dev") && !strings.HasSuffix(c.release, "-dev") {
		if labelled := (component.Component{Version: c.release}).Release(); !labelled.LessThan(part.Release()) {
			part.Version, part.Note = c.release, "by the chart's labels; its image is "+image
		}
	}
	return part
}

func fromImage(name, image string) component.Component {
	tagged, _, _ := strings.Cut(image, "@")
	if match := taggedVersion.FindStringSubmatch(tagged); match != nil {
		return component.Component{Name: name, Version: match[1], Real: true, Note: image}
	}
	note := "the tag of " + image + " gives none; E2E_VERSIONS=" + name + "=VERSION sets it"
	return component.Component{Name: name, Version: component.Unknown, Real: true, Note: note}
}
