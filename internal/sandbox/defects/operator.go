package defects

import (
	"maps"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

var operatorDefects = []Defect{
	{
		Name: "edits-never-roll-out", Effect: "a Deployment keeps its first pod template",
		About: "An edit to a running Agent", write: keepPodTemplate,
	},
	{
		Name: "children-outlive-owner", Effect: "children have no owner reference",
		About: "Deleting", write: func(desired, _ client.Object, _ *sync.Map) bool {
			owned := len(desired.GetOwnerReferences()) > 0
			desired.SetOwnerReferences(nil)
			return owned
		},
	},
	{
		Name: "expose-false-ignored", Effect: "a hidden agent gets a Service and a route",
		About: "expose: false", read: onAgent(func(spec *api.AgentSpec) bool { return force(&spec.AgentNetwork.Expose, true) }),
	},
	{
		Name: "dependencies-not-awaited", Effect: "an agent starts before its dependencies are ready",
		About: "is Waiting while", read: onAgent(func(spec *api.AgentSpec) bool { return force(&spec.WaitForDependencies, false) }),
	},
	{
		Name: "model-not-validated", Effect: "an agent may name any model",
		About: "checks an Agent's model", read: func(resource api.Resource) bool {
			model, ok := resource.(*api.ModelAPI)
			if ok = ok && model.Spec.ProxyConfig != nil; ok {
				model.Spec.ProxyConfig.Models = append(model.Spec.ProxyConfig.Models, "*")
			}
			return ok
		},
	},
	{
		Name: "container-env-dropped", Effect: "container.env of an agent is lost",
		About: "container.env", read: onAgent(func(spec *api.AgentSpec) bool {
			given := len(spec.Container.Env) > 0
			spec.Container.Env = nil
			return given
		}),
	},
	{
		Name: "ready-too-early", Effect: "a resource is Ready with no ready replica",
		About: "without a ready replica", write: claimReadiness,
	},
	{
		Name: "route-to-wrong-backend", Effect: "every agent's route leads to the namespace's first agent",
		About: "leads to its own agent", write: routeToFirstAgent,
	},
	{
		Name: "wrong-liveness-path", Effect: "a liveness probe asks for a path that is not there",
		About: "probes the port that it serves", write: onPod(func(pod *corev1.PodSpec) bool {
			probe := pod.Containers[0].LivenessProbe.HTTPGet
			if probe != nil {
				probe.Path += "z"
			}
			return probe != nil
		}),
	},
	{
		Name: "service-account-dropped", Effect: "an MCPServer does not run as its ServiceAccount",
		About: "The kubernetes runtime reads", write: onPod(func(pod *corev1.PodSpec) bool {
			given := pod.ServiceAccountName != ""
			pod.ServiceAccountName = "default"
			return given
		}),
	},
	{
		Name: "config-never-updated", Effect: "a ModelAPI's ConfigMap keeps its first content",
		About: "rewrites it after an edit", write: func(desired, live client.Object, _ *sync.Map) bool {
			old, ok := live.(*corev1.ConfigMap)
			if ok = ok && !maps.Equal(old.Data, desired.(*corev1.ConfigMap).Data); ok {
				desired.(*corev1.ConfigMap).Data = old.Data
			}
			return ok
		},
	},
	{
		Name: "route-timeout-dropped", Effect: "routes have no timeout",
		About: "route timeout", write: func(desired, _ client.Object, _ *sync.Map) bool {
			route, ok := desired.(*gatewayv1.HTTPRoute)
			if ok {
				route.Spec.Rules[0].Timeouts = nil
			}
			return ok
		},
	},
}

func onAgent(edit func(*api.AgentSpec) bool) func(api.Resource) bool {
	return func(resource api.Resource) bool {
		agent, ok := resource.(*api.Agent)
		return ok && edit(&agent.Spec)
	}
}

func onPod(edit func(*corev1.PodSpec) bool) func(_, _ client.Object, _ *sync.Map) bool {
	return func(desired, _ client.Object, _ *sync.Map) bool {
		deployment, ok := desired.(*appsv1.Deployment)
		return ok && edit(&deployment.Spec.Template.Spec)
	}
}

// force sets a flag whose default is true.
func force(flag **bool, value bool) bool {
	changed := ptr.Deref(*flag, true) != value
	*flag = &value
	return changed
}

func keepPodTemplate(desired, live client.Object, _ *sync.Map) bool {
	old, ok := live.(*appsv1.Deployment)
	if !ok {
		return false
	}
	template := &desired.(*appsv1.Deployment).Spec.Template
	edited := !equality.Semantic.DeepEqual(template.Annotations, old.Spec.Template.Annotations)
	if edited {
		*template = old.Spec.Template
	}
	return edited
}

func claimReadiness(desired, _ client.Object, _ *sync.Map) bool {
	resource, ok := desired.(api.Resource)
	if !ok {
		return false
	}
	_, status := resource.Parts()
	early := status.Phase == api.Pending
	if early {
		status.Phase, status.Ready = api.Ready, true
	}
	return early
}

func routeToFirstAgent(desired, _ client.Object, memo *sync.Map) bool {
	route, ok := desired.(*gatewayv1.HTTPRoute)
	if !ok || !strings.HasPrefix(route.Name, "agent-") {
		return false
	}
	backend := &route.Spec.Rules[0].BackendRefs[0].Name
	first, _ := memo.LoadOrStore(route.Namespace, *backend)
	wrong := *backend != first
	*backend = first.(gatewayv1.ObjectName)
	return wrong
}
