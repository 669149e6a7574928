package cluster

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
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
	var found []Leftover
	anchors := map[anchorKey]bool{}
	ourNamespaces := map[string]bool{}
	for _, kind := range sweptKinds(namespace) {
		objects, err := c.labelled(ctx, kind, namespace)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if namedBy(object.Labels[RunLabel], namespacePrefix, object.Name) {
				anchors[anchorKeyOf(object)] = true
			}
		}
		for _, object := range objects {
			if !isOurs(object, anchors) {
				continue
			}
			object.SetGroupVersionKind(kind)
			if kind.Kind == "Namespace" {
				ourNamespaces[object.Name] = true
			}
			if object.DeletionTimestamp == nil && !ourNamespaces[object.Namespace] {
				found = append(found, Leftover{PartialObjectMetadata: object, Run: object.Labels[RunLabel]})
			}
		}
	}
	readHeartbeats(found)
	return found, nil
}

// sweptKinds has the anchors' kinds first, and each of KAOS's before those that it refers to.
func sweptKinds(namespace string) (swept []schema.GroupVersionKind) {
	if namespace == "" {
		swept = append(swept, corev1.SchemeGroupVersion.WithKind("Namespace"))
	}
	swept = append(swept, corev1.SchemeGroupVersion.WithKind("ConfigMap"), corev1.SchemeGroupVersion.WithKind("Secret"))
	for _, kind := range slices.Backward(kinds.All) {
		swept = append(swept, kaosVersion.WithKind(kind.Name))
	}
	return swept
}

// labelled lists the objects of a kind that have a run's label.
func (c *Client) labelled(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := c.List(ctx, &list, client.InNamespace(namespace), client.HasLabels{RunLabel})
	// No run can have made one of a kind that the cluster lacks, or of a later kind that this user may not use.
	if meta.IsNoMatchError(err) || apierrors.IsForbidden(err) && kinds.Named(kind.Kind).Optional {
		return nil, nil
	}
	return list.Items, err
}

// An anchorKey says where a run has an anchor, which is its own Namespace or a ConfigMap in another's.
type anchorKey struct{ namespace, run string }

func anchorKeyOf(object metav1.PartialObjectMetadata) anchorKey {
	return anchorKey{namespace: object.Namespace, run: object.Labels[RunLabel]}
}

// isOurs needs more than the label, which a user's copy of our object has too.
func isOurs(object metav1.PartialObjectMetadata, anchors map[anchorKey]bool) bool {
	if mark := object.Annotations[objectAnnotation]; mark != "" {
		return mark == client.ObjectKeyFromObject(&object).String()
	}
	// The first release left no annotation, so the name and the run's anchor have to do.
	prefix := ""
	if object.Namespace == "" {
		prefix = namespacePrefix
	}
	return anchors[anchorKeyOf(object)] && namedBy(object.Labels[RunLabel], prefix, object.Name)
}

var serials = regexp.MustCompile(`^[\d-]+$`)

// namedBy is true for a name that ends as a run's names do, after that prefix or, for "", after any.
func namedBy(run, prefix, name string) bool {
	start, end, found := strings.Cut(name, run+"-")
	return found && run != "" && (prefix == "" || start == prefix) && serials.MatchString(end)
}

// readHeartbeats marks all of a run's leftovers by the heartbeat on any of them. A run is held by a heartbeat in the future.
func readHeartbeats(leftovers []Leftover) {
	inProgress, held := map[string]bool{}, map[string]bool{}
	for _, leftover := range leftovers {
		beat, err := time.Parse(time.RFC3339, leftover.Annotations[aliveAnnotation])
		if err != nil {
			continue
		}
		if time.Since(beat) < heartbeatExpiry {
			inProgress[leftover.Run] = true
		}
		if time.Until(beat) > time.Hour { // less may be a clock that is wrong
			held[leftover.Run] = true
		}
	}
	for i, leftover := range leftovers {
		leftovers[i].InProgress = inProgress[leftover.Run]
		leftovers[i].Held = held[leftover.Run]
	}
}

// Remove deletes exactly that object, and not a later one of the same name.
func (c *Client) Remove(ctx context.Context, leftover Leftover) error {
	return client.IgnoreNotFound(c.Delete(ctx, &leftover.PartialObjectMetadata, client.Preconditions{UID: &leftover.UID}))
}
