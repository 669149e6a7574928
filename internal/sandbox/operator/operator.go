// Package operator stands in for KAOS's operator. It follows KAOS's source, less its
// known faults, and a spec that passes on it says nothing about the real one.
package operator

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// CRDs holds the generated definitions, under crds/.
//
//go:embed crds
var CRDs embed.FS

// The images that the stand-in asks for.
const (
	AgentImage         = "axsauze/kaos-agent"
	PythonStringImage  = "axsauze/kaos-mcp-python-string"
	LiteLLMImage       = "ghcr.io/berriai/litellm"
	OllamaImage        = "ollama/ollama"
	MemoryImage        = "axsauze/kaos-memory-service"
	CodeModeImage      = "axsauze/kaos-mcp-fastmcp-codemode"
	KubernetesMCPImage = "quay.io/containers/kubernetes_mcp_server"
)

const settleDelay = 150 * time.Millisecond

// Options configure a run of the operator.
type Options struct {
	Gateway types.NamespacedName
	Log     io.Writer
	// Tag, as ":name", ends the images of agents and MemoryStores. It may be "".
	Tag string
	// Hooks may be nil.
	Hooks Hooks
}

// Hooks see, and may change, what the operator reads and writes.
type Hooks interface {
	Read(resource api.Resource)
	// Write gets the object as it now stands in live, or nil before its creation.
	Write(desired, live client.Object)
}

// Run reconciles until ctx ends.
func Run(ctx context.Context, cluster *rest.Config, options Options) error {
	known, err := newScheme()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme:     known,
		Logger:     logr.FromSlogHandler(slog.NewTextHandler(options.Log, nil)),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 4},
	})
	if err != nil {
		return err
	}
	o := &operator{Client: manager.GetClient(), Options: options}
	for _, kind := range o.kinds() {
		if err := o.addController(manager, kind); err != nil {
			return err
		}
	}
	return manager.Start(ctx)
}

func newScheme() (*runtime.Scheme, error) {
	known := runtime.NewScheme()
	err := errors.Join(scheme.AddToScheme(known), gatewayv1.Install(known), api.AddToScheme(known))
	return known, err
}

// addController reconciles a resource when it changes, or one of its children, or a resource that it may refer to.
func (o *operator) addController(manager ctrl.Manager, kind kind) error {
	builder := ctrl.NewControllerManagedBy(manager).For(kind.empty())
	children := []client.Object{
		&appsv1.Deployment{}, &corev1.Pod{}, &corev1.Service{}, &corev1.ConfigMap{}, &corev1.ServiceAccount{}, &gatewayv1.HTTPRoute{},
	}
	for _, child := range children {
		builder.Watches(child, kind.reconcileParent())
	}
	referenced := slices.Collect(maps.Values(kind.References))
	for _, other := range o.kinds() {
		if slices.Contains(referenced, other.Name) {
			builder.Watches(other.empty(), handler.EnqueueRequestsFromMapFunc(kind.affected))
		}
	}
	return builder.Complete(reconciler{operator: o, kind: kind})
}

type operator struct {
	client.Client
	Options
}

func (o *operator) read(ctx context.Context, namespace, name string, resource api.Resource) error {
	err := o.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, resource)
	if err == nil && o.Hooks != nil {
		o.Hooks.Read(resource)
	}
	return err
}

func (o *operator) beforeWrite(desired, live client.Object) {
	if o.Hooks != nil {
		o.Hooks.Write(desired, live)
	}
}

// A kind is what differs between the resources.
type kind struct {
	kinds.Kind
	// routeTimeout applies to a resource that sets none.
	routeTimeout string
	hasFinalizer bool
	empty        func() api.Resource
	plan         func(context.Context, api.Resource) (plan, error)
	// affected lists the resources of this kind that may refer to a changed one.
	affected handler.MapFunc
}

func (o *operator) kinds() []kind {
	return []kind{{
		Kind:         kinds.Named("ModelAPI"),
		routeTimeout: "120s",
		hasFinalizer: true,
		empty:        func() api.Resource { return &api.ModelAPI{} },
		plan:         planModelAPI,
	}, {
		Kind:         kinds.Named("MCPServer"),
		routeTimeout: "60s",
		hasFinalizer: true,
		empty:        func() api.Resource { return &api.MCPServer{} },
		plan:         planMCPServer,
	}, {
		Kind:         kinds.Named("MemoryStore"),
		routeTimeout: "30s",
		empty:        func() api.Resource { return &api.MemoryStore{} },
		plan:         o.planMemoryStore,
		affected:     o.storesBeside,
	}, {
		Kind:         kinds.Named("Agent"),
		routeTimeout: "300s",
		hasFinalizer: true,
		empty:        func() api.Resource { return &api.Agent{} },
		plan:         o.planAgent,
		affected:     o.agentsNaming,
	}}
}

// reconcileParent waits a moment, so that the burst of changes to a new Deployment makes one status.
func (k kind) reconcileParent() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	enqueue := func(child client.Object, q queue) {
		labels := child.GetLabels()
		parent := cmp.Or(labels[k.Prefix()], labels["kaos.tools/"+k.Prefix()]) // a ServiceAccount has the second
		if parent != "" {
			q.AddAfter(ctrl.Request{NamespacedName: types.NamespacedName{Namespace: child.GetNamespace(), Name: parent}}, settleDelay)
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueue(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { enqueue(e.ObjectNew, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(e.Object, q) },
	}
}
