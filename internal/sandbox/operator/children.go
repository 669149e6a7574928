package operator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

const (
	podHashAnnotation   = "kaos.tools/pod-spec-hash"
	childHashAnnotation = "kaos.tools/stand-in-hash"
)

// children builds and writes the objects that one resource owns.
type children struct {
	reconciler
	owner api.Resource
	plan  plan
}

// write returns the Deployment as it now stands.
func (c children) write(ctx context.Context) (*appsv1.Deployment, error) {
	deployment, err := c.deployment()
	if err != nil {
		return nil, hold(api.Failed, "Failed to construct Deployment: %v", err)
	}
	if config := c.plan.config; config != nil {
		config.ObjectMeta = c.meta(config.Name)
		if _, err := c.put(ctx, config); err != nil {
			return nil, err
		}
	}
	for _, child := range c.plan.createOnce {
		if err := c.createIfMissing(ctx, child); err != nil {
			return nil, err
		}
	}
	for _, child := range []client.Object{c.service(), c.route()} {
		if c.plan.unexposed {
			err = c.remove(ctx, child)
		} else {
			_, err = c.put(ctx, child)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, child := range c.plan.unwanted {
		if err := c.remove(ctx, child); err != nil {
			return nil, err
		}
	}
	live, err := c.put(ctx, deployment)
	if err != nil {
		return nil, err
	}
	return live.(*appsv1.Deployment), nil
}

// find gives the live object of a child's kind and name, or nil.
func (c children) find(ctx context.Context, child client.Object) (client.Object, error) {
	live := reflect.New(reflect.TypeOf(child).Elem()).Interface().(client.Object)
	if err := c.Get(ctx, client.ObjectKeyFromObject(child), live); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return live, nil
}

func (c children) createIfMissing(ctx context.Context, child client.Object) error {
	live, err := c.find(ctx, child)
	if err != nil || live != nil {
		return err
	}
	_, err = c.put(ctx, child)
	return err
}

// remove asks the cache first, which spares the API server a request in each reconcile.
func (c children) remove(ctx context.Context, child client.Object) error {
	live, err := c.find(ctx, child)
	if err != nil || live == nil {
		return err
	}
	return client.IgnoreNotFound(c.Delete(ctx, live))
}

// put writes desired unless the live object was already made from the same content. It returns the object as it now stands.
func (c children) put(ctx context.Context, desired client.Object) (client.Object, error) {
	live, err := c.find(ctx, desired)
	if err != nil {
		return nil, err
	}
	if err := controllerutil.SetControllerReference(c.owner, desired, c.Scheme()); err != nil {
		return nil, err
	}
	c.beforeWrite(desired, live)
	content := hash(desired)
	desired.SetAnnotations(map[string]string{childHashAnnotation: content})
	if live == nil {
		return desired, c.Create(ctx, desired)
	}
	if live.GetAnnotations()[childHashAnnotation] == content && !drifted(desired, live) {
		return live, nil
	}
	deployment, isDeployment := desired.(*appsv1.Deployment)
	if isDeployment && c.plan.replicas == 0 {
		deployment.Spec.Replicas = live.(*appsv1.Deployment).Spec.Replicas // somebody may have scaled it
	}
	desired.SetResourceVersion(live.GetResourceVersion())
	return desired, c.Update(ctx, desired)
}

// drifted is true for a route or a ConfigMap that somebody has edited. KAOS puts back only those.
func drifted(desired, live client.Object) bool {
	switch live := live.(type) {
	case *gatewayv1.HTTPRoute:
		return !equality.Semantic.DeepDerivative(desired.(*gatewayv1.HTTPRoute).Spec, live.Spec)
	case *corev1.ConfigMap:
		return !maps.Equal(desired.(*corev1.ConfigMap).Data, live.Data)
	}
	return false
}

func hash(parts ...any) string {
	text, _ := json.Marshal(parts) // API objects always marshal
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

func identity(kind string, resource api.Resource) string {
	return fmt.Sprintf("kaos://%s/%s/%s", kind, resource.GetNamespace(), resource.GetName())
}

func (c children) name() string { return c.kind.Prefix() + "-" + c.owner.GetName() }

func (c children) port() int32 { return c.plan.pod.Containers[0].Ports[0].ContainerPort }

func (c children) labels() map[string]string {
	return map[string]string{"app": c.kind.Prefix(), c.kind.Prefix(): c.owner.GetName()}
}

func (c children) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: c.owner.GetNamespace(), Labels: c.labels()}
}

func (c children) endpoint() string {
	if c.plan.unexposed {
		return ""
	}
	return fmt.Sprintf("http://%s.%s.svc.cluster.local:%d", c.name(), c.owner.GetNamespace(), c.port())
}

// podSpec lays the resource's container field over the planned pod, and then its podSpec.
func (c children) podSpec() (corev1.PodSpec, error) {
	override := c.plan.override
	override.Name = c.plan.pod.Containers[0].Name
	pod, err := merged(c.plan.pod, corev1.PodSpec{Containers: []corev1.Container{override}})
	if err != nil {
		return corev1.PodSpec{}, err
	}
	workload, _ := c.owner.Parts()
	if workload.PodSpec == nil {
		return pod, nil
	}
	return merged(pod, *workload.PodSpec)
}

func (c children) deployment() (*appsv1.Deployment, error) {
	pod, err := c.podSpec()
	if err != nil {
		return nil, err
	}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: c.labels(), Annotations: map[string]string{podHashAnnotation: hash(pod, c.plan.config)}},
		Spec:       pod,
	}
	return &appsv1.Deployment{ObjectMeta: c.meta(c.name()), Spec: appsv1.DeploymentSpec{
		Replicas: new(max(1, c.plan.replicas)),
		Selector: &metav1.LabelSelector{MatchLabels: c.labels()},
		Template: template,
	}}, nil
}

func (c children) service() *corev1.Service {
	return &corev1.Service{ObjectMeta: c.meta(c.name()), Spec: corev1.ServiceSpec{
		Selector: c.labels(),
		Ports:    []corev1.ServicePort{{Name: "http", Port: c.port(), TargetPort: intstr.FromInt32(c.port())}},
	}}
}

func (c children) route() *gatewayv1.HTTPRoute {
	prefix := fmt.Sprintf("/%s/%s/%s", c.owner.GetNamespace(), c.kind.Route, c.owner.GetName())
	nameTarget := gatewayv1.HTTPRouteFilter{
		Type: gatewayv1.HTTPRouteFilterRequestHeaderModifier,
		RequestHeaderModifier: &gatewayv1.HTTPHeaderFilter{
			Set: []gatewayv1.HTTPHeader{{Name: "x-kaos-target-resource", Value: identity(c.kind.Prefix(), c.owner)}},
		},
	}
	stripPrefix := gatewayv1.HTTPRouteFilter{
		Type: gatewayv1.HTTPRouteFilterURLRewrite,
		URLRewrite: &gatewayv1.HTTPURLRewriteFilter{
			Path: &gatewayv1.HTTPPathModifier{Type: gatewayv1.PrefixMatchHTTPPathModifier, ReplacePrefixMatch: new("/")},
		},
	}
	service := gatewayv1.BackendObjectReference{Name: gatewayv1.ObjectName(c.name()), Port: new(c.port())}
	rule := gatewayv1.HTTPRouteRule{
		Matches:     []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Type: new(gatewayv1.PathMatchPathPrefix), Value: &prefix}}},
		Filters:     []gatewayv1.HTTPRouteFilter{nameTarget, stripPrefix},
		BackendRefs: []gatewayv1.HTTPBackendRef{{BackendRef: gatewayv1.BackendRef{BackendObjectReference: service}}},
	}
	workload, _ := c.owner.Parts()
	timeout := cmp.Or(workload.GatewayRoute.Timeout, c.kind.routeTimeout)
	if timeout != "0s" {
		rule.Timeouts = &gatewayv1.HTTPRouteTimeouts{Request: new(gatewayv1.Duration(timeout))}
	}
	parent := gatewayv1.ParentReference{Name: gatewayv1.ObjectName(c.Gateway.Name), Namespace: new(gatewayv1.Namespace(c.Gateway.Namespace))}
	return &gatewayv1.HTTPRoute{ObjectMeta: c.meta(c.kind.Route + "-" + c.owner.GetName()), Spec: gatewayv1.HTTPRouteSpec{
		CommonRouteSpec: gatewayv1.CommonRouteSpec{ParentRefs: []gatewayv1.ParentReference{parent}},
		Rules:           []gatewayv1.HTTPRouteRule{rule},
	}}
}
