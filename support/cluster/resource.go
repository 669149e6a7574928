package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// KAOS's kinds.
const (
	Agent     = "Agent"
	MCPServer = "MCPServer"
	ModelAPI  = "ModelAPI"
	// MemoryStore came with a later release.
	MemoryStore = "MemoryStore"
)

var kaosVersion = schema.GroupVersion{Group: kinds.Group, Version: kinds.Version}

// A Resource is the last seen state of an Agent, MCPServer or ModelAPI.
type Resource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              map[string]any `json:"spec"`
	Status            Status         `json:"status"`
}

// Status is what the operator reports. KAOS has no Ready condition.
type Status struct {
	Phase           string            `json:"phase"`
	Ready           bool              `json:"ready"`
	Endpoint        string            `json:"endpoint"`
	Message         string            `json:"message"`
	LinkedResources map[string]string `json:"linkedResources"`
}

// GomegaString keeps failure messages to what matters.
func (r Resource) GomegaString() string {
	return fmt.Sprintf("%s %s/%s: phase %q, ready %t, message %q", r.Kind, r.Namespace, r.Name, r.Status.Phase, r.Status.Ready, r.Status.Message)
}

// IsRefused is true where the API server refuses what the operator makes of the resource. No waiting helps then.
func (r Resource) IsRefused() bool { return strings.Contains(r.Status.Message, "is invalid") }

// A Ref names one object, and reads it and what the operator made for it.
type Ref struct {
	Kind, Namespace, Name string
	client                *Client
}

func (r Ref) String() string { return fmt.Sprintf("%s %s/%s", r.Kind, r.Namespace, r.Name) }

// IsWorkload is true for KAOS's kinds.
func (r Ref) IsWorkload() bool { return r.kind().Name != "" }

func (r Ref) kind() kinds.Kind { return kinds.Named(r.Kind) }

// Path is the resource's prefix on the gateway.
func (r Ref) Path() string {
	return fmt.Sprintf("/%s/%s/%s", r.Namespace, r.kind().Route, r.Name)
}

// ChildName is the name of its Deployment and its Service.
func (r Ref) ChildName() string { return r.kind().Prefix() + "-" + r.Name }

// Object reads the resource whole.
func (r Ref) Object(ctx context.Context) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kaosVersion.WithKind(r.Kind))
	return object, r.get(ctx, r.Name, object)
}

// State reads the resource.
func (r Ref) State(ctx context.Context) (resource Resource, err error) {
	object, err := r.Object(ctx)
	if err != nil {
		return resource, err
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &resource)
	return resource, err
}

// Exists reports whether the resource is still there, as it is while a finalizer holds it.
func (r Ref) Exists(ctx context.Context) (bool, error) {
	_, err := r.Object(ctx)
	return err == nil, client.IgnoreNotFound(err)
}

// Deployment reads the resource's Deployment.
func (r Ref) Deployment(ctx context.Context) (*appsv1.Deployment, error) {
	deployment := &appsv1.Deployment{}
	return deployment, r.get(ctx, r.ChildName(), deployment)
}

// Service reads the resource's Service.
func (r Ref) Service(ctx context.Context) (*corev1.Service, error) {
	service := &corev1.Service{}
	return service, r.get(ctx, r.ChildName(), service)
}

// HTTPRoute reads the resource's route.
func (r Ref) HTTPRoute(ctx context.Context) (*gatewayv1.HTTPRoute, error) {
	route := &gatewayv1.HTTPRoute{}
	return route, r.get(ctx, r.kind().Route+"-"+r.Name, route)
}

// RouteTimeout reads the request timeout of the resource's route, which is "" if it has none.
func (r Ref) RouteTimeout(ctx context.Context) (string, error) {
	route, err := r.HTTPRoute(ctx)
	for _, rule := range route.Spec.Rules {
		if rule.Timeouts != nil && rule.Timeouts.Request != nil {
			return string(*rule.Timeouts.Request), err
		}
	}
	return "", err
}

// Container reads the main container of the resource's Deployment.
func (r Ref) Container(ctx context.Context) (corev1.Container, error) {
	deployment, err := r.Deployment(ctx)
	return append(deployment.Spec.Template.Spec.Containers, corev1.Container{})[0], err
}

// Env reads that container's variables. One that comes from elsewhere has the value "".
func (r Ref) Env(ctx context.Context) (map[string]string, error) {
	container, err := r.Container(ctx)
	env := map[string]string{}
	for _, variable := range container.Env {
		env[variable.Name] = variable.Value
	}
	return env, err
}

// Log reads the end of that container's log, in the resource's first pod.
func (r Ref) Log(ctx context.Context) (string, error) {
	pods, err := r.Pods(ctx)
	if len(pods) == 0 {
		return "", errors.Join(fmt.Errorf("%s has no pod", r), err)
	}
	return r.client.Log(ctx, pods[0], r.kind().Container, false, 2000)
}

// Beside reads any other object in the resource's namespace, such as a claim that the operator made for it.
func (r Ref) Beside(ctx context.Context, name string, into client.Object) error {
	return r.get(ctx, name, into)
}

// DeleteBeside deletes an object that the operator made for the resource.
func (r Ref) DeleteBeside(ctx context.Context, child client.Object) error {
	return r.client.Delete(ctx, child)
}

// Children lists which of Deployment, Service and HTTPRoute exist.
func (r Ref) Children(ctx context.Context) ([]string, error) {
	_, deploymentErr := r.Deployment(ctx)
	_, serviceErr := r.Service(ctx)
	_, routeErr := r.HTTPRoute(ctx)
	present := []string{}
	for kind, err := range map[string]error{"Deployment": deploymentErr, "Service": serviceErr, "HTTPRoute": routeErr} {
		if err == nil {
			present = append(present, kind)
		} else if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	slices.Sort(present)
	return present, nil
}

// Pods lists the resource's pods, those that are stopping too.
func (r Ref) Pods(ctx context.Context) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := r.client.List(ctx, &pods, client.InNamespace(r.Namespace), client.MatchingLabels{r.kind().Prefix(): r.Name})
	return pods.Items, err
}

// PodStates says of each pod whether it is "ready", "not ready" or "stopping".
func (r Ref) PodStates(ctx context.Context) (states []string, err error) {
	pods, err := r.Pods(ctx)
	for _, pod := range pods {
		state := "not ready"
		if pod.DeletionTimestamp != nil {
			state = "stopping"
		} else if IsReady(pod) {
			state = "ready"
		}
		states = append(states, state)
	}
	return states, err
}

// KillPods deletes the resource's pods with no grace, as a lost node would.
func (r Ref) KillPods(ctx context.Context) error {
	pods, err := r.Pods(ctx)
	for i := 0; err == nil && i < len(pods); i++ {
		err = client.IgnoreNotFound(r.client.Delete(ctx, &pods[i], client.GracePeriodSeconds(0)))
	}
	return err
}

func (r Ref) get(ctx context.Context, name string, into client.Object) error {
	return r.client.Get(ctx, types.NamespacedName{Namespace: r.Namespace, Name: name}, into)
}
