package operator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
	for _, child := range c.plan.more {
		if err := c.Get(ctx, client.ObjectKeyFromObject(child), child); !apierrors.IsNotFound(err) {
			continue
		} else if _, err := c.put(ctx, child); err != nil {
			return nil, err
		}
	}
	exposing, unwanted := []client.Object{c.service(), c.route()}, c.plan.unwanted
	if c.plan.hidden {
		exposing, unwanted = nil, exposing
	}
	for _, child := range exposing {
		if _, err := c.put(ctx, child); err != nil {
			return nil, err
		}
	}
	for _, child := range unwanted {
		if err = c.Get(ctx, client.ObjectKeyFromObject(child), child); err == nil {
			err = c.Delete(ctx, child)
		}
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	live, err := c.put(ctx, deployment)
	return live.(*appsv1.Deployment), err
}

// put writes desired unless the live object was already made from the same content.
func (c children) put(ctx context.Context, desired client.Object) (client.Object, error) {
	live := reflect.New(reflect.TypeOf(desired).Elem()).Interface().(client.Object)
	err := c.Get(ctx, client.ObjectKeyFromObject(desired), live)
	if apierrors.IsNotFound(err) {
		live, err = nil, nil
	}
	if err := errors.Join(err, ctrl.SetControllerReference(c.owner, desired, c.Scheme())); err != nil {
		return desired, err
	}
	c.beforeWrite(desired, live)
	content := hash(desired)
	desired.SetAnnotations(map[string]string{childHashAnnotation: content})
	switch {
	case live == nil:
		return desired, c.Create(ctx, desired)
	case live.GetAnnotations()[childHashAnnotation] == content && !drifted(desired, live):
		return live, nil
	}
	if old, is := live.(*appsv1.Deployment); is && c.plan.replicas == 0 {
		desired.(*appsv1.Deployment).Spec.Replicas = old.Spec.Replicas // somebody may have scaled it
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
	if c.plan.hidden {
		return ""
	}
	return fmt.Sprintf("http://%s.%s.svc.cluster.local:%d", c.name(), c.owner.GetNamespace(), c.port())
}

func (c children) deployment() (*appsv1.Deployment, error) {
	c.plan.override.Name = c.plan.pod.Containers[0].Name
	pod, err := merged(c.plan.pod, corev1.PodSpec{Containers: []corev1.Container{c.plan.override}})
	if workload, _ := c.owner.Parts(); workload.PodSpec != nil && err == nil {
		pod, err = merged(pod, *workload.PodSpec)
	}
	if err != nil {
		return nil, err
	}
	return &appsv1.Deployment{ObjectMeta: c.meta(c.name()), Spec: appsv1.DeploymentSpec{
		Replicas: new(max(1, c.plan.replicas)), Selector: &metav1.LabelSelector{MatchLabels: c.labels()},
		Template: corev1.PodTemplateSpec{Spec: pod, ObjectMeta: metav1.ObjectMeta{
			Labels: c.labels(), Annotations: map[string]string{podHashAnnotation: hash(pod, c.plan.config)},
		}},
	}}, nil
}

func (c children) service() *corev1.Service {
	return &corev1.Service{ObjectMeta: c.meta(c.name()), Spec: corev1.ServiceSpec{
		Selector: c.labels(), Ports: []corev1.ServicePort{{Name: "http", Port: c.port(), TargetPort: intstr.FromInt32(c.port())}},
	}}
}

func (c children) route() *gatewayv1.HTTPRoute {
	prefix := fmt.Sprintf("/%s/%s/%s", c.owner.GetNamespace(), c.kind.Route, c.owner.GetName())
	rule := gatewayv1.HTTPRouteRule{
		Matches: []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Type: new(gatewayv1.PathMatchPathPrefix), Value: &prefix}}},
		Filters: []gatewayv1.HTTPRouteFilter{{Type: gatewayv1.HTTPRouteFilterRequestHeaderModifier, RequestHeaderModifier: &gatewayv1.HTTPHeaderFilter{
			Set: []gatewayv1.HTTPHeader{{Name: "x-kaos-target-resource", Value: identity(c.kind.Prefix(), c.owner)}},
		}}, {Type: gatewayv1.HTTPRouteFilterURLRewrite, URLRewrite: &gatewayv1.HTTPURLRewriteFilter{
			Path: &gatewayv1.HTTPPathModifier{Type: gatewayv1.PrefixMatchHTTPPathModifier, ReplacePrefixMatch: new("/")},
		}}},
		BackendRefs: []gatewayv1.HTTPBackendRef{{BackendRef: gatewayv1.BackendRef{
			BackendObjectReference: gatewayv1.BackendObjectReference{Name: gatewayv1.ObjectName(c.name()), Port: new(c.port())},
		}}},
	}
	workload, _ := c.owner.Parts()
	if timeout := cmp.Or(workload.GatewayRoute.Timeout, c.kind.timeout); timeout != "0s" {
		rule.Timeouts = &gatewayv1.HTTPRouteTimeouts{Request: new(gatewayv1.Duration(timeout))}
	}
	parent := gatewayv1.ParentReference{Name: gatewayv1.ObjectName(c.Gateway.Name), Namespace: new(gatewayv1.Namespace(c.Gateway.Namespace))}
	return &gatewayv1.HTTPRoute{ObjectMeta: c.meta(c.kind.Route + "-" + c.owner.GetName()), Spec: gatewayv1.HTTPRouteSpec{
		CommonRouteSpec: gatewayv1.CommonRouteSpec{ParentRefs: []gatewayv1.ParentReference{parent}}, Rules: []gatewayv1.HTTPRouteRule{rule},
	}}
}
