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
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	known := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(known), gatewayv1.Install(known), api.AddToScheme(known)); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme: known, Logger: logr.FromSlogHandler(slog.NewTextHandler(options.Log, nil)),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 4},
	})
	if err != nil {
		return err
	}
	o := &operator{Client: manager.GetClient(), Options: options}
	for _, kind := range []kind{
		{kinds.Named("ModelAPI"), "120s", true, func() api.Resource { return &api.ModelAPI{} }, planModelAPI, nil},
		{kinds.Named("MCPServer"), "60s", true, func() api.Resource { return &api.MCPServer{} }, planMCPServer, nil},
		{kinds.Named("MemoryStore"), "30s", false, func() api.Resource { return &api.MemoryStore{} }, o.planMemoryStore, o.stores},
		{kinds.Named("Agent"), "300s", true, func() api.Resource { return &api.Agent{} }, o.planAgent, o.dependants},
	} {
		builder := ctrl.NewControllerManagedBy(manager).For(kind.empty())
		for _, child := range []client.Object{&appsv1.Deployment{}, &corev1.Pod{}, &corev1.Service{}, &corev1.ConfigMap{}, &corev1.ServiceAccount{}, &gatewayv1.HTTPRoute{}} {
			builder.Watches(child, kind.reconcileParent())
		}
		for _, dependency := range slices.Compact(slices.Sorted(maps.Values(kind.References))) {
			object, _ := known.New(schema.GroupVersionKind{Group: kinds.Group, Version: kinds.Version, Kind: dependency}) // registered above
			builder.Watches(object.(client.Object), handler.EnqueueRequestsFromMapFunc(kind.affected))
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

// A kind is what differs between the resources.
type kind struct {
	kinds.Kind
	timeout   string
	finalizes bool
	empty     func() api.Resource
	plan      func(context.Context, api.Resource) (plan, error)
	// affected lists the resources of this kind that may refer to a changed one.
	affected handler.MapFunc
}

// reconcileParent waits a moment, so that the burst of changes to a new Deployment makes one status.
func (k kind) reconcileParent() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	enqueue := func(child client.Object, q queue) {
		if name := cmp.Or(child.GetLabels()[k.Prefix()], child.GetLabels()["kaos.tools/"+k.Prefix()]); name != "" {
			q.AddAfter(ctrl.Request{NamespacedName: types.NamespacedName{Namespace: child.GetNamespace(), Name: name}}, settleDelay)
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueue(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { enqueue(e.ObjectNew, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(e.Object, q) },
	}
}
