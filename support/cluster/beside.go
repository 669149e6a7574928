package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const parallelLists = 8

// PodSpec reads the pod of the resource's Deployment.
func (r Ref) PodSpec(ctx context.Context) (corev1.PodSpec, error) {
	deployment, err := r.Deployment(ctx)
	return deployment.Spec.Template.Spec, err
}

// PatchBeside lays a merge patch, in YAML, over an object that the operator made for the resource.
func (r Ref) PatchBeside(ctx context.Context, child client.Object, patch string) error {
	change, err := yaml.YAMLToJSONStrict([]byte(patch))
	if err != nil {
		return err
	}
	return r.client.Patch(ctx, child, client.RawPatch(types.MergePatchType, change))
}

// A Belonging is an object that is named after a resource.
type Belonging struct {
	Kind, Name string
	api        metadata.ResourceInterface
}

func (b Belonging) String() string { return b.Kind + " " + b.Name }

// Belongings are all that a resource had at one time.
type Belongings []Belonging

// Belongings finds the resource, and each object that is named after it, in every kind that this user may list.
// It goes by names, since an object that has lost its owner is what it is there to find.
func (r Ref) Belongings(ctx context.Context) (Belongings, error) {
	apis, err := metadata.NewForConfigAndClient(r.client.Config, r.client.HTTP)
	if err != nil {
		return nil, err
	}
	index, err := discovery.NewDiscoveryClientForConfigAndClient(r.client.Config, r.client.HTTP)
	if err != nil {
		return nil, err
	}
	served, err := index.ServerPreferredNamespacedResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // such as a metrics server that is down
		return nil, err
	}

	var found Belongings
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelLists)
	for _, list := range served {
		version, _ := schema.ParseGroupVersion(list.GroupVersion) // the API server's own
		for _, kind := range list.APIResources {
			if !isStored(kind) {
				continue
			}
			group.Go(func() error {
				named, err := r.namedAfterIt(ctx, kind.Kind, apis.Resource(version.WithResource(kind.Name)).Namespace(r.Namespace))
				mu.Lock()
				defer mu.Unlock()
				found = append(found, named...)
				return err
			})
		}
	}
	err = group.Wait()
	slices.SortFunc(found, func(a, b Belonging) int { return strings.Compare(a.String(), b.String()) })
	return found, err
}

// isStored leaves out views, such as a pod's metrics, and events, which outlive their object by design.
func isStored(kind metav1.APIResource) bool {
	return kind.Kind != "Event" && slices.Contains(kind.Verbs, "list") && slices.Contains(kind.Verbs, "delete")
}

func (r Ref) namedAfterIt(ctx context.Context, kind string, api metadata.ResourceInterface) (Belongings, error) {
	objects, err := api.List(ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing each %s: %w", kind, err)
	}
	var named Belongings
	for _, object := range objects.Items {
		if strings.Contains("-"+object.Name+"-", "-"+r.Name+"-") {
			named = append(named, Belonging{Kind: kind, Name: object.Name, api: api})
		}
	}
	return named, nil
}

// Kinds lists their kinds.
func (b Belongings) Kinds() (kinds []string) {
	for _, object := range b {
		kinds = append(kinds, object.Kind)
	}
	return slices.Compact(kinds)
}

// Remaining names those that still exist.
func (b Belongings) Remaining(ctx context.Context) ([]string, error) {
	remaining := []string{}
	for _, object := range b {
		// This user may be allowed to list a kind, and not to get it.
		found, err := object.api.List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + object.Name})
		if err != nil {
			return nil, err
		}
		if len(found.Items) > 0 {
			remaining = append(remaining, object.String())
		}
	}
	return remaining, nil
}
