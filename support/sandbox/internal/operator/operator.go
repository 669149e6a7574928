// Package operator stands in for KAOS's operator. It does what KAOS documents for
// Agent, MCPServer and ModelAPI, so a spec that passes on it says nothing about the real one.
package operator

import (
	"context"
	"embed"
	"errors"
	"io"
	"log/slog"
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

	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox/internal/operator/api"
)

// CRDs holds the generated definitions, under crds/.
//
//go:embed crds
var CRDs embed.FS

// The images that the stand-in asks for.
const (
	AgentImage        = "axsauze/kaos-agent"
	PythonStringImage = "axsauze/kaos-mcp-python-string"
	LiteLLMImage      = "ghcr.io/berriai/litellm"
	OllamaImage       = "ollama/ollama"
)

const settleDelay = 150 * time.Millisecond

// Options configure a run of the operator.
type Options struct {
	Gateway types.NamespacedName
	Log     io.Writer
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
	kinds := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(kinds), gatewayv1.Install(kinds), api.AddToScheme(kinds)); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme: kinds, Logger: logr.FromSlogHandler(slog.NewTextHandler(options.Log, nil)),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 4},
	})
	if err != nil {
		return err
	}
	o := &operator{Client: manager.GetClient(), Options: options}
	for _, kind := range []kind{
		{name: "modelapi", route: "modelapi", timeout: "120s", empty: func() api.Resource { return &api.ModelAPI{} }, plan: planModelAPI},
		{name: "mcpserver", route: "mcp", timeout: "60s", empty: func() api.Resource { return &api.MCPServer{} }, plan: planMCPServer},
		{name: "agent", route: "agent", timeout: "300s", empty: func() api.Resource { return &api.Agent{} }, plan: o.planAgent},
	} {
		builder := ctrl.NewControllerManagedBy(manager).For(kind.empty())
		for _, child := range []client.Object{&appsv1.Deployment{}, &corev1.Pod{}, &corev1.Service{}, &gatewayv1.HTTPRoute{}} {
			builder.Watches(child, kind.reconcileParent())
		}
		if kind.name == "agent" {
			for _, dependency := range []client.Object{&api.ModelAPI{}, &api.MCPServer{}, &api.Agent{}} {
				builder.Watches(dependency, handler.EnqueueRequestsFromMapFunc(o.dependants))
			}
		}
		if err := builder.Complete(reconciler{operator: o, kind: kind}); err != nil {
			return err
		}
	}
	return manager.Start(ctx)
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

// A kind is what differs between the three resources.
type kind struct {
	name    string // in object names and labels
	route   string // in the route's name and path
	timeout string
	empty   func() api.Resource
	plan    func(context.Context, api.Resource) (plan, error)
}

// reconcileParent waits a moment, so that the burst of changes to a new Deployment makes one status.
func (k kind) reconcileParent() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	enqueue := func(child client.Object, q queue) {
		if name := child.GetLabels()[k.name]; name != "" {
			q.AddAfter(ctrl.Request{NamespacedName: types.NamespacedName{Namespace: child.GetNamespace(), Name: name}}, settleDelay)
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueue(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { enqueue(e.ObjectNew, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(e.Object, q) },
	}
}
