package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// parkingScheduler does not exist, so a pod that asks for it is never started.
const parkingScheduler = "kaos-acceptance-parked"

// parkingImage does not exist either. It is for a kind that has no podSpec.
const parkingImage = "kaos-acceptance.invalid/parked"

// A Bundle is the objects of one manifest. Callers use the names in the file. In the
// cluster each name has a suffix, and references follow, so bundles never collide.
type Bundle struct {
	Namespace *Namespace
	// Parent, if set, supplies the objects that this bundle refers to but lacks.
	Parent *Bundle
	// ForAllProcesses is true if other processes apply the same objects, which none of them changes.
	ForAllProcesses bool

	suffix  string // "" where names are kept
	order   []string
	objects map[string]*unstructured.Unstructured
	renamed map[string]string
	applied map[string]bool
	found   map[string]bool
}

// Load reads a manifest. Names must be unique in it, across kinds too.
func (n *Namespace) Load(manifest []byte) (*Bundle, error) {
	objects, err := Decode(manifest)
	b := &Bundle{
		Namespace: n, suffix: n.Unique(),
		objects: map[string]*unstructured.Unstructured{}, renamed: map[string]string{}, applied: map[string]bool{}, found: map[string]bool{},
	}
	for _, object := range objects {
		if b.Has(object.GetName()) {
			return nil, fmt.Errorf("two objects are named %q", object.GetName())
		}
		b.order, b.objects[object.GetName()] = append(b.order, object.GetName()), object
	}
	return b, err
}

// CopyTo gives a bundle with the same objects and names in another namespace.
func (b *Bundle) CopyTo(n *Namespace) *Bundle {
	twin := *b
	twin.Namespace, twin.applied = n, map[string]bool{}
	twin.objects, twin.renamed = maps.Clone(b.objects), maps.Clone(b.renamed) // Edit replaces objects, so they can be shared
	return &twin
}

// Names lists the objects in the file's order.
func (b *Bundle) Names() []string { return slices.Clone(b.order) }

// Has reports whether the manifest defines that name.
func (b *Bundle) Has(name string) bool { return b.objects[name] != nil }

// Applied reports whether the object may exist in the cluster.
func (b *Bundle) Applied(name string) bool { return b.applied[name] }

// Found reports whether another process had created a common object first.
func (b *Bundle) Found(name string) bool { return b.found[name] }

// Owner is the nearest of this bundle and its parents that defines the name, or else this one.
func (b *Bundle) Owner(name string) *Bundle {
	for owner := b; owner != nil; owner = owner.Parent {
		if owner.Has(name) {
			return owner
		}
	}
	return b
}

// Name is an object's name in the cluster.
func (b *Bundle) Name(name string) string {
	owner := b.Owner(name)
	return cmp.Or(b.renamed[name], owner.renamed[name], name+"-"+owner.suffix)
}

// Rename chooses an object's name in the cluster. Build it from Name, to keep it unique.
func (b *Bundle) Rename(name, inCluster string) { b.renamed[name] = inCluster }

// Ref points at an object of the bundle, or of a parent.
func (b *Bundle) Ref(name string) Ref {
	owner := b.Owner(name)
	return Ref{Kind: owner.objects[name].GetKind(), Namespace: owner.Namespace.Name, Name: b.Name(name), client: b.Namespace.Client}
}

// References lists the names that an object refers to.
func (b *Bundle) References(name string) (references []string) {
	renameReferences(b.objects[name].DeepCopy(), func(kind, reference string) string {
		if b.suffix == "" {
			reference = Key(kind, reference)
		}
		references = append(references, reference)
		return reference
	})
	slices.Sort(references)
	return slices.Compact(references)
}

// Edit lays a merge patch, in YAML, over the bundle's copy of an object. Apply sends it.
func (b *Bundle) Edit(name, patch string) error {
	change, err := yaml.YAMLToJSONStrict([]byte(patch))
	if err != nil {
		return err
	}
	text, err := b.objects[name].MarshalJSON()
	if err == nil {
		text, err = jsonpatch.MergePatch(text, change)
	}
	if err != nil {
		return err
	}
	b.objects[name] = &unstructured.Unstructured{}
	return b.objects[name].UnmarshalJSON(text)
}

// Field reads a field of the bundle's copy of an object, or gives nil.
func (b *Bundle) Field(name string, path ...string) any {
	value, _, _ := unstructured.NestedFieldCopy(b.objects[name].Object, path...)
	return value
}

// Park keeps a workload's pods from being scheduled, for specs about the operator alone.
func (b *Bundle) Park(name string) error {
	kind := b.Ref(name).kind()
	if kind.NoPodSpec {
		return b.Edit(name, "spec: {container: {image: "+parkingImage+"}}")
	}
	return b.Edit(name, fmt.Sprintf("spec: {podSpec: {schedulerName: %s, containers: [{name: %s}]}}", parkingScheduler, kind.Container))
}

// Unpark lets them be scheduled after the next Apply.
func (b *Bundle) Unpark(name string) error {
	if b.Ref(name).kind().NoPodSpec {
		return b.Edit(name, "spec: {container: {image: null}}")
	}
	return b.Edit(name, "spec: {podSpec: {schedulerName: default-scheduler}}")
}

// Runs reports whether the object is a workload that is not parked.
func (b *Bundle) Runs(name string) bool {
	return b.Ref(name).IsWorkload() && b.Field(name, "spec", "podSpec", "schedulerName") != parkingScheduler &&
		b.Field(name, "spec", "container", "image") != parkingImage
}

// Render gives the object as Apply sends it.
func (b *Bundle) Render(name string) *unstructured.Unstructured {
	object := b.objects[name].DeepCopy()
	if b.suffix != "" {
		renameReferences(object, func(kind, name string) string {
			switch owner := b.Owner(name); {
			case kind == ifDefined && !owner.Has(name):
				return name
			case owner.Namespace.Name != b.Namespace.Name: // only a URL can name it
				return b.Name(name) + "." + owner.Namespace.Name
			}
			return b.Name(name)
		})
	}
	b.bypassModel(name, object)
	object.SetName(b.Name(name))
	object.SetNamespace(b.Namespace.Name)
	return b.Namespace.claim(object)
}

// Apply sends one object, server-side and with strict validation.
func (b *Bundle) Apply(ctx context.Context, name string) error {
	object := b.Render(name)
	RegisterSecrets(object)
	b.applied[name] = true // before the request, which may land even if its reply is lost
	if b.ForAllProcesses {
		err := b.Namespace.Create(ctx, object, client.FieldValidation("Strict"))
		b.found[name] = apierrors.IsAlreadyExists(err)
		return client.IgnoreAlreadyExists(err)
	}
	// An operator that updates the whole object comes to own fields that it defaults.
	return b.Namespace.ApplyStrictly(ctx, object, client.ForceOwnership)
}

// Delete removes the named objects, without waiting for them to go.
func (b *Bundle) Delete(ctx context.Context, names ...string) (err error) {
	for _, name := range slices.Backward(names) {
		if b.applied[name] || b.ForAllProcesses {
			err = errors.Join(err, client.IgnoreNotFound(b.Namespace.Delete(ctx, b.Render(name))))
		}
	}
	return err
}
