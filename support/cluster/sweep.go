package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// A Leftover is an object that a run created.
type Leftover struct {
	metav1.PartialObjectMetadata
	Run string
	// InProgress is true while any process of its run has a fresh heartbeat.
	InProgress bool
	// Held is true while its run waits for the second half of an upgrade.
	Held bool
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
	listed := []schema.GroupVersionKind{{Version: "v1", Kind: "ConfigMap"}, {Version: "v1", Kind: "Secret"}}
	for _, kind := range slices.Backward(kinds.All) {
		listed = append(listed, kaosVersion.WithKind(kind.Name))
	}
	if namespace == "" {
		listed = slices.Insert(listed, 0, schema.GroupVersionKind{Version: "v1", Kind: "Namespace"})
	}
	var found []Leftover
	held, alive, ourNamespaces, anchored := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[[2]string]bool{}
	for _, kind := range listed {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := c.List(ctx, &list, client.InNamespace(namespace), client.HasLabels{RunLabel}); err != nil && !meta.IsNoMatchError(err) &&
			(!apierrors.IsForbidden(err) || !kinds.Named(kind.Kind).Optional) {
			return nil, err
		}
		for _, object := range list.Items {
			if run := object.Labels[RunLabel]; namedBy(run, namespacePrefix, object.Name) {
				anchored[[2]string{object.Namespace, run}] = true
			}
		}
		for _, object := range list.Items {
			run, marked := object.Labels[RunLabel], object.Annotations[objectAnnotation]
			// Without the annotation, as the first release left them, the name and the run's anchor have to do.
			byName := marked == "" && anchored[[2]string{object.Namespace, run}] && namedBy(run, map[bool]string{true: namespacePrefix}[object.Namespace == ""], object.Name)
			if !byName && marked != client.ObjectKeyFromObject(&object).String() {
				continue
			}
			object.SetGroupVersionKind(kind)
			if kind.Kind == "Namespace" {
				ourNamespaces[object.Name] = true
			}
			if object.DeletionTimestamp != nil || ourNamespaces[object.Namespace] {
				continue
			}
			beat, err := time.Parse(time.RFC3339, object.Annotations[aliveAnnotation])
			alive[run] = alive[run] || err == nil && time.Since(beat) < heartbeatExpiry
			held[run] = held[run] || err == nil && time.Until(beat) > time.Hour // less may be a clock that is wrong
			found = append(found, Leftover{PartialObjectMetadata: object, Run: run})
		}
	}
	for i := range found {
		found[i].InProgress, found[i].Held = alive[found[i].Run], held[found[i].Run]
	}
	return found, nil
}

// namedBy is true for a name that ends as a run's names do, after that prefix or, for "", after any.
func namedBy(run, prefix, name string) bool {
	start, serials, found := strings.Cut(name, run+"-")
	return found && run != "" && (prefix == "" || start == prefix) && serials != "" && strings.Trim(serials, "0123456789-") == ""
}

// Remove deletes exactly that object, and not a later one of the same name.
func (c *Client) Remove(ctx context.Context, leftover Leftover) error {
	return client.IgnoreNotFound(c.Delete(ctx, &leftover.PartialObjectMetadata, client.Preconditions{UID: &leftover.UID}))
}
