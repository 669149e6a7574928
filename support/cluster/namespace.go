package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// RunLabel marks everything that the suite creates. Its value is the run's id.
	RunLabel = "kaos-acceptance/run"
	// objectAnnotation holds an object's own namespace and name, which tells it from a user's copy of it.
	objectAnnotation = "kaos-acceptance/object"
	// aliveAnnotation holds the last heartbeat of a run in progress.
	aliveAnnotation   = "kaos-acceptance/alive"
	namespacePrefix   = "kaos-e2e-"
	heartbeatInterval = 20 * time.Second
	heartbeatExpiry   = 2 * time.Minute
)

// NewRunID returns a random id for a run.
func NewRunID() string { return strings.ToLower(rand.Text()[:7]) }

// A Namespace is where one process of a run creates its objects.
type Namespace struct {
	*Client
	Name string
	Run  string

	id     string        // the run and the process, part of every name
	anchor client.Object // the Namespace itself, or a ConfigMap in a given one
	stop   context.CancelFunc
	serial atomic.Int64
}

// OpenNamespace creates a namespace for one process of a run, or uses the given one.
// A heartbeat marks the run as in progress until Close or Abandon.
func (c *Client) OpenNamespace(ctx context.Context, run, process, given string) (*Namespace, error) {
	n := &Namespace{Client: c, Name: given, Run: run, id: run + "-" + process}
	anchor := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
	anchor.SetName(namespacePrefix + n.id)
	anchor.SetNamespace(given)
	anchor.SetAnnotations(map[string]string{aliveAnnotation: heartbeat()})
	if given == "" {
		n.Name = anchor.GetName()
		anchor.SetKind("Namespace")
	}
	n.anchor = n.claim(anchor)
	// The name holds the run's random id, so only a repeat of this request finds it taken.
	err := c.Create(ctx, anchor, client.FieldValidation("Strict"))
	if apierrors.IsAlreadyExists(err) {
		err = c.Get(ctx, client.ObjectKeyFromObject(anchor), anchor)
	}
	if err != nil {
		return nil, fmt.Errorf("opening namespace %s: %w", n.Name, err)
	}

	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	n.stop = stop
	go func() {
		for {
			select {
			case <-beating.Done():
				return
			case <-time.After(heartbeatInterval):
				_ = n.annotate(beating, `"`+heartbeat()+`"`) // the next beat tries again
			}
		}
	}()
	return n, nil
}

// Visit gives a namespace in which the run creates nothing.
func (c *Client) Visit(name string) *Namespace { return &Namespace{Client: c, Name: name} }

// ForAllProcesses gives a namespace of the run in which every process comes to the same names.
func (n *Namespace) ForAllProcesses(name string) *Namespace {
	return &Namespace{Client: n.Client, Name: name, Run: n.Run, id: n.Run + "-0"}
}

// Existing points at an object that is no bundle's.
func (n *Namespace) Existing(kind, name string) Ref {
	return Ref{Kind: kind, Namespace: n.Name, Name: name, client: n.Client}
}

// claim marks an object as this run's, and lays the overlay over it.
func (n *Namespace) claim(object *unstructured.Unstructured) *unstructured.Unstructured {
	n.overlay(object)
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{RunLabel: n.Run}))
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{objectAnnotation: client.ObjectKeyFromObject(object).String()}))
	return object
}

// Unique returns a suffix that no other process or run uses.
func (n *Namespace) Unique() string { return fmt.Sprintf("%s-%d", n.id, n.serial.Add(1)) }

// Close deletes the namespace if this run created it. It does not wait for the deletion.
func (n *Namespace) Close(ctx context.Context) error {
	n.stop()
	return client.IgnoreNotFound(n.Delete(ctx, n.anchor))
}

// Abandon leaves everything in place, for a later sweep.
func (n *Namespace) Abandon(ctx context.Context) error {
	n.stop()
	return n.annotate(ctx, "null")
}

// Hold is Abandon for what a later run will come back to. Until then a sweep spares it.
func (n *Namespace) Hold(ctx context.Context, until time.Time) error {
	n.stop()
	return n.annotate(ctx, `"`+until.UTC().Format(time.RFC3339)+`"`)
}

// A Mark tells a later run which namespace was held.
type Mark struct {
	Name string `json:"name"`
	// Anchor names the ConfigMap that stands for the run in a namespace that it did not create. Otherwise it is "".
	Anchor string    `json:"anchor,omitempty"`
	UID    types.UID `json:"uid"`
}

// Mark identifies the namespace for Resume.
func (n *Namespace) Mark() Mark {
	if n.anchor.GetNamespace() != "" {
		return Mark{Name: n.Name, Anchor: n.anchor.GetName(), UID: n.anchor.GetUID()}
	}
	return Mark{Name: n.Name, UID: n.anchor.GetUID()}
}

// Resume gives a namespace that a run held. It refuses any other of that name, since Close deletes it.
func (c *Client) Resume(ctx context.Context, run string, mark Mark) (*Namespace, error) {
	anchor, key := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}, client.ObjectKey{Name: mark.Name}
	if mark.Anchor != "" {
		anchor.SetKind("ConfigMap")
		key = client.ObjectKey{Namespace: mark.Name, Name: mark.Anchor}
	}
	if err := c.Get(ctx, key, anchor); err != nil {
		return nil, err
	} else if mark.UID != "" && anchor.GetUID() != mark.UID || anchor.GetLabels()[RunLabel] != run || anchor.GetAnnotations()[objectAnnotation] != key.String() {
		return nil, fmt.Errorf("the namespace %s is not the one that run %s left", mark.Name, run)
	}
	return &Namespace{Client: c, Name: mark.Name, Run: run, anchor: anchor, stop: func() {}}, nil
}

func (n *Namespace) annotate(ctx context.Context, jsonValue string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}}}`, aliveAnnotation, jsonValue)
	return n.Patch(ctx, n.anchor.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, patch))
}

func heartbeat() string { return time.Now().UTC().Format(time.RFC3339) }
