package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Leftover is an object that carries the suite's ownership label.
type Leftover struct {
	metav1.PartialObjectMetadata
	Run string
	// InProgress is true while any process of its run has a fresh heartbeat.
	InProgress bool
}

func (l Leftover) String() string {
	if l.Namespace == "" {
		return l.Kind + " " + l.Name
	}
	return fmt.Sprintf("%s %s/%s", l.Kind, l.Namespace, l.Name)
}

// Leftovers lists the suite's objects in one namespace, or everywhere if that is "".
// The contents of a namespace that is itself listed are left out.
func (c *Client) Leftovers(ctx context.Context, namespace string) ([]Leftover, error) {
	kinds := []schema.GroupVersionKind{
		kaosVersion.WithKind(Agent), kaosVersion.WithKind(MCPServer), kaosVersion.WithKind(ModelAPI),
		{Version: "v1", Kind: "Secret"}, {Version: "v1", Kind: "ConfigMap"},
	}
	if namespace == "" {
		kinds = slices.Insert(kinds, 0, schema.GroupVersionKind{Version: "v1", Kind: "Namespace"})
	}
	var found []Leftover
	alive, ourNamespaces := map[string]bool{}, map[string]bool{}
	for _, kind := range kinds {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := c.List(ctx, &list, client.InNamespace(namespace), client.HasLabels{RunLabel}); err != nil && !meta.IsNoMatchError(err) {
			return nil, err
		}
		for _, object := range list.Items {
			object.SetGroupVersionKind(kind)
			if kind.Kind == "Namespace" {
				ourNamespaces[object.Name] = true
			}
			if object.DeletionTimestamp != nil || ourNamespaces[object.Namespace] {
				continue
			}
			run := object.Labels[RunLabel]
			beat, err := time.Parse(time.RFC3339, object.Annotations[aliveAnnotation])
			alive[run] = alive[run] || err == nil && time.Since(beat) < heartbeatExpiry
			found = append(found, Leftover{PartialObjectMetadata: object, Run: run})
		}
	}
	for i := range found {
		found[i].InProgress = alive[found[i].Run]
	}
	return found, nil
}

// Remove deletes exactly that object, and not a later one of the same name.
func (c *Client) Remove(ctx context.Context, leftover Leftover) error {
	return client.IgnoreNotFound(c.Delete(ctx, &leftover.PartialObjectMetadata, client.Preconditions{UID: &leftover.UID}))
}
