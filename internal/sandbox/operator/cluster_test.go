package operator

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

// A cluster is the operator on a fake client, which applies none of the CRDs' defaults and rules.
// The resource under test is "demo" in the namespace "ns".
type cluster struct {
	*WithT
	ctx      context.Context
	fake     client.WithWatch
	operator *operator
	kind     kind
}

// newCluster holds what a resource can depend on. Those named "late" are not ready.
func newCluster(t *testing.T) *cluster {
	c := &cluster{WithT: NewWithT(t), ctx: logr.NewContext(t.Context(), logr.Discard())}
	known, err := newScheme()
	c.Expect(err).NotTo(HaveOccurred())
	offer := api.ModelAPISpec{Mode: "Proxy", ProxyConfig: &api.ProxyConfig{Models: []string{"gpt"}}}
	agentScope := api.MemoryStoreSpec{MaxReadScope: "agent"}
	tracker := clienttesting.NewObjectTracker(known, serializer.NewCodecFactory(known).UniversalDecoder()) // the default one is slow
	c.fake = fake.NewClientBuilder().WithScheme(known).WithObjectTracker(tracker).
		WithStatusSubresource(&api.Agent{}, &api.MCPServer{}, &api.ModelAPI{}, &api.MemoryStore{}).
		WithObjects(
			&api.ModelAPI{ObjectMeta: named("llm"), Spec: offer, Status: api.Status{Ready: true, Endpoint: "http://llm"}},
			&api.ModelAPI{ObjectMeta: named("embedder"), Spec: offer, Status: api.Status{Ready: true, Endpoint: "http://embedder"}},
			&api.ModelAPI{ObjectMeta: named("late"), Spec: offer, Status: api.Status{Endpoint: "http://late"}},
			&api.MCPServer{ObjectMeta: named("calc"), Status: api.Status{Ready: true, Endpoint: "http://calc"}},
			&api.MCPServer{ObjectMeta: named("web-search"), Status: api.Status{Ready: true, Endpoint: "http://web-search"}},
			&api.MCPServer{ObjectMeta: named("late"), Status: api.Status{Endpoint: "http://late"}},
			&api.MemoryStore{ObjectMeta: named("store"), Spec: agentScope, Status: api.Status{Ready: true, Endpoint: "http://store"}},
			&api.MemoryStore{ObjectMeta: named("late"), Spec: agentScope, Status: api.Status{Endpoint: "http://late"}},
			&api.Agent{ObjectMeta: named("first-worker"), Status: api.Status{Ready: true, Endpoint: "http://first-worker"}},
			&api.Agent{ObjectMeta: named("late"), Status: api.Status{Endpoint: "http://late"}},
			&api.Agent{ObjectMeta: named("unexposed"), Status: api.Status{Ready: true}},
		).Build()
	c.operator = &operator{Client: c.fake, Options: Options{Gateway: types.NamespacedName{Namespace: "system", Name: "gateway"}, Tag: ":v1"}}
	return c
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "ns", Name: name} }

// deploy gives a new cluster in which a resource has been applied.
func deploy(t *testing.T, kindName, spec string) *cluster {
	c := newCluster(t)
	c.create(kindName, spec)
	c.reconcile()
	return c
}

// create takes the fields of a spec in YAML's flow style, without the outer braces.
func (c *cluster) create(kindName, spec string) {
	for _, kind := range c.operator.kinds() {
		if kind.Name == kindName {
			c.kind = kind
		}
	}
	c.Expect(c.fake.Create(c.ctx, c.parse(spec))).To(Succeed())
}

func (c *cluster) parse(spec string) api.Resource {
	resource := c.kind.empty()
	text := "{metadata: {namespace: ns, name: demo}, spec: {" + strings.ReplaceAll(spec, "\t", " ") + "}}"
	c.Expect(yaml.UnmarshalStrict([]byte(text), resource)).To(Succeed())
	return resource
}

// edit replaces the resource's spec, and reconciles it.
func (c *cluster) edit(spec string) {
	live := c.resource()
	edited := c.parse(spec)
	edited.SetResourceVersion(live.GetResourceVersion())
	edited.SetFinalizers(live.GetFinalizers())
	c.Expect(c.fake.Update(c.ctx, edited)).To(Succeed())
	c.reconcile()
}

// reconcile goes twice, since a first round may only add the finalizer.
func (c *cluster) reconcile() {
	for range 2 {
		c.Expect(c.reconciler().reconcile(c.ctx, request("demo"))).To(Succeed())
	}
}

func (c *cluster) reconciler() reconciler { return reconciler{operator: c.operator, kind: c.kind} }

func request(name string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Namespace: "ns", Name: name}}
}

func get[T client.Object](c *cluster, name string, into T) T {
	c.Expect(c.fake.Get(c.ctx, request(name).NamespacedName, into)).To(Succeed())
	return into
}

func (c *cluster) resource() api.Resource { return get(c, "demo", c.kind.empty()) }

func (c *cluster) status() api.Status {
	_, status := c.resource().Parts()
	return *status
}

// conditions are the status's, each as "Type=Status Reason: Message".
func (c *cluster) conditions() []string {
	var lines []string
	for _, condition := range c.status().Conditions {
		lines = append(lines, fmt.Sprintf("%s=%s %s: %s", condition.Type, condition.Status, condition.Reason, condition.Message))
	}
	return lines
}

func (c *cluster) deployment() *appsv1.Deployment {
	return get(c, c.kind.Prefix()+"-demo", &appsv1.Deployment{})
}

func (c *cluster) route() *gatewayv1.HTTPRoute {
	return get(c, c.kind.Route+"-demo", &gatewayv1.HTTPRoute{})
}

func (c *cluster) pod() corev1.PodSpec { return c.deployment().Spec.Template.Spec }

// setReadyReplicas does the Deployment controller's work, and reconciles.
func (c *cluster) setReadyReplicas(count int32) {
	deployment := c.deployment()
	deployment.Status = appsv1.DeploymentStatus{Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: count, AvailableReplicas: count}
	c.Expect(c.fake.Status().Update(c.ctx, deployment)).To(Succeed())
	c.reconcile()
}

// env lists the main container's variables in order, as "NAME=value" or "NAME from secret/key".
func (c *cluster) env() []string {
	var lines []string
	for _, variable := range c.pod().Containers[0].Env {
		if variable.ValueFrom == nil {
			lines = append(lines, variable.Name+"="+variable.Value)
			continue
		}
		secret := variable.ValueFrom.SecretKeyRef
		lines = append(lines, variable.Name+" from "+secret.Name+"/"+secret.Key)
	}
	return lines
}

// children lists what the resource controls, as "Kind/name".
func (c *cluster) children() []string {
	lists := map[string]client.ObjectList{
		"Deployment":            &appsv1.DeploymentList{},
		"Service":               &corev1.ServiceList{},
		"HTTPRoute":             &gatewayv1.HTTPRouteList{},
		"ConfigMap":             &corev1.ConfigMapList{},
		"ServiceAccount":        &corev1.ServiceAccountList{},
		"PersistentVolumeClaim": &corev1.PersistentVolumeClaimList{},
		"PodDisruptionBudget":   &policyv1.PodDisruptionBudgetList{},
	}
	var names []string
	for kind, list := range lists {
		c.Expect(c.fake.List(c.ctx, list)).To(Succeed())
		c.Expect(meta.EachListItem(list, func(item runtime.Object) error {
			child := item.(client.Object)
			c.Expect(metav1.GetControllerOf(child)).To(And(HaveField("Kind", c.kind.Name), HaveField("Name", "demo")))
			names = append(names, kind+"/"+child.GetName())
			return nil
		})).To(Succeed())
	}
	return names
}

// expectYAML takes YAML in the flow style, which may be indented with tabs.
func (c *cluster) expectYAML(value any, want string) {
	text, err := yaml.Marshal(value)
	c.Expect(err).NotTo(HaveOccurred())
	c.ExpectWithOffset(1, text).To(MatchYAML(strings.ReplaceAll(want, "\t", " ")))
}

// The least that each kind needs.
const (
	plainAgent    = "modelAPI: llm, model: gpt"
	plainServer   = "runtime: python-string"
	plainProxy    = "mode: Proxy, proxyConfig: {models: [gpt]}"
	plainHosted   = "mode: Hosted, hostedConfig: {model: smol}"
	storeModels   = "models: {summarization: {modelAPI: llm, model: gpt}, embedding: {modelAPI: embedder, model: ada}}"
	localStore    = storeModels + ", storage: {type: local}"
	externalStore = storeModels + ", storage: {type: external, external: {connectionSecretRef: {name: db, key: dsn}}}"
)
