package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// Key is how a bundle with kept names knows an object, since two kinds may share a name.
func Key(kind, name string) string { return kind + "/" + name }

// Keep makes a bundle whose objects keep their names, for a namespace of its own. Its methods take a Key.
// The objects are put in an order in which each comes after those that it refers to.
func (n *Namespace) Keep(objects []*unstructured.Unstructured) (*Bundle, error) {
	b := &Bundle{Namespace: n, objects: map[string]*unstructured.Unstructured{}, renamed: map[string]string{}, applied: map[string]bool{}}
	var keys []string
	for _, object := range objects {
		key := Key(object.GetKind(), object.GetName())
		if b.Has(key) {
			return b, fmt.Errorf("%s is defined twice", key)
		}
		keys, b.objects[key], b.renamed[key] = append(keys, key), object.DeepCopy(), object.GetName()
	}
	relocate.Move(slices.Collect(maps.Values(b.objects)), n.Name)
	rank := func(key string) int { return slices.Index(kinds.Names(), b.objects[key].GetKind()) }
	slices.SortStableFunc(keys, func(x, y string) int { return cmp.Compare(rank(x), rank(y)) })
	seen := map[string]bool{}
	var add func(key string)
	add = func(key string) {
		if b.Has(key) && !seen[key] {
			seen[key] = true
			for _, reference := range b.References(key) {
				add(reference)
			}
			b.order = append(b.order, key)
		}
	}
	for _, key := range keys {
		add(key)
	}
	return b, nil
}

// Found makes a bundle of objects that an earlier run applied, so that they can be read and deleted.
func (n *Namespace) Found(objects []*unstructured.Unstructured) (*Bundle, error) {
	b, err := n.Keep(objects)
	for _, key := range b.order {
		b.applied[key] = true
	}
	return b, err
}

// Find gives the Key of the only object with that name, where names are kept. Any other name comes back as it is.
func (b *Bundle) Find(name string) string {
	found := slices.DeleteFunc(b.Names(), func(key string) bool { return !strings.HasSuffix(key, "/"+name) })
	if len(found) == 1 {
		return found[0]
	}
	return name
}
