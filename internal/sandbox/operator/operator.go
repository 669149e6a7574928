// Package operator stands in for KAOS's operator. It follows KAOS's source, less its
// known faults, and a spec that passes on it says nothing about the real one.
package operator

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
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

func newScheme() (*runtime.Scheme, error) {
	known := runtime.NewScheme()
	err := errors.Join(scheme.AddToScheme(known), gatewayv1.Install(known), api.AddToScheme(known))
	return known, err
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
	affected func(context.Context, client.Object) []reconcile.Request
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

// enqueueParent waits a moment, so that the burst of changes to a new Deployment makes one status.
func (k kind) enqueueParent(child client.Object, requests queue) {
	labels := child.GetLabels()
	parent := cmp.Or(labels[k.Prefix()], labels["kaos.tools/"+k.Prefix()]) // a ServiceAccount has the second
	if parent != "" {
		requests.AddAfter(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: child.GetNamespace(), Name: parent}}, settleDelay)
	}
}
