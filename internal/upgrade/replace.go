package upgrade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// Another release of the suite may have run the first half. Its recording model and its proxies take other orders
// than ours, so the second half replaces them, once the specs have checked the objects as they were left.

// replaceRecorder replaces the built-in set's recording model, unless it is this release's.
func (c *check) replaceRecorder(ctx context.Context) error {
	bundle, err := c.sites[0].namespace.Load(manifests.MustRead("upgrade.yaml"))
	if err != nil {
		return err
	}
	for _, o := range c.state.Groups[0].Objects {
		bundle.Rename(o.Role, o.Name)
	}
	err = errors.Join(recorder.SetSecret(bundle, recorderSecret, c.run.Secret), deploy.RunPython(bundle, "recorder", recorder.Source))
	if err != nil {
		return err
	}
	if isOurs, err := runsAsRendered(ctx, bundle, "recorder"); err != nil || isOurs {
		return err
	}
	return c.replace(ctx, 0, bundle, []string{recorderSecret, "recorder"})
}

// replaceProxy replaces a scenario's proxy and stubs, unless they are this release's.
// KAOS's other resources are sent again with them, which changes one only if it reached the old proxy in another way.
func (c *check) replaceProxy(ctx context.Context, group int, s *format.Scenario) error {
	namespace := c.sites[group].namespace
	bundle, err := proxy.Lay(s, namespace.Name, false).Bundle(namespace, c.run.Secret)
	if err != nil {
		return err
	}
	if isOurs, err := runsAsRendered(ctx, bundle, proxy.ProxyKey); err != nil || isOurs {
		return err
	}
	keys := slices.DeleteFunc(bundle.Names(), func(key string) bool { return key != proxy.SecretKey && !bundle.Ref(key).IsWorkload() })
	return c.replace(ctx, group, bundle, keys)
}

// runsAsRendered reports whether a server of ours has, in the cluster, the program that the bundle gives it.
func runsAsRendered(ctx context.Context, bundle *cluster.Bundle, key string) (bool, error) {
	live, err := bundle.Ref(key).Object(ctx)
	if err != nil {
		return false, err
	}
	program, _, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", "container", "args")
	return reflect.DeepEqual(program, bundle.Field(key, "spec", "container", "args")), nil
}

// replace applies objects over a group's, and waits for their pods. The state takes over what that changed,
// so that a second upgrade after does not blame KAOS for it.
func (c *check) replace(ctx context.Context, group int, bundle *cluster.Bundle, keys []string) error {
	c.note(fmt.Sprintf("Another release of the suite ran upgrade before, so its own pods in %s were replaced.", bundle.Namespace.Name))
	for _, key := range keys {
		if err := c.replaceObject(ctx, &c.state.Groups[group], bundle, key); err != nil {
			return err
		}
	}
	found, err := bundle.Namespace.Found(c.state.Groups[group].stubs())
	if err := errors.Join(err, c.state.write(c.State)); err != nil {
		return err
	}
	c.sites[group].app.Bundle = found // with a Secret that is new, for the cleanup

	for _, o := range c.state.Groups[group].Objects {
		ref := bundle.Namespace.Existing(o.Kind, o.Name)
		if ref.IsWorkload() && slices.Contains(keys, o.Role) {
			if err := c.run.AwaitServing(ctx, deploy.Workload{Ref: ref, Hidden: o.Hidden, Settled: true}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *check) replaceObject(ctx context.Context, group *Group, bundle *cluster.Bundle, key string) error {
	i := slices.IndexFunc(group.Objects, func(o Object) bool { return o.Role == key })
	if i < 0 {
		group.Objects = append(group.Objects, objectOf(bundle, key))
		return bundle.Apply(ctx, key)
	}
	if !bundle.Ref(key).IsWorkload() {
		return bundle.Apply(ctx, key)
	}
	recorded := &group.Objects[i]
	before, err := recorded.observe(ctx, bundle.Namespace)
	if err != nil {
		return err
	}
	if recorded.UID != before.UID || recorded.lostIn(before) != nil { // sending it again would hide that
		return fmt.Errorf("%s %s is not as upgrade before left it", recorded.Kind, recorded.Name)
	}
	deployment, err := bundle.Ref(key).Deployment(ctx)
	if err != nil {
		return err
	}
	if err := bundle.Apply(ctx, key); err != nil {
		return err
	}
	after, err := recorded.observe(ctx, bundle.Namespace)
	if err != nil {
		return err
	}
	recorded.Fields = after.Fields
	if maps.Equal(before.Fields, after.Fields) {
		return nil
	}
	return deploy.AwaitEdit(ctx, bundle.Ref(key), deployment, bundle.Namespace.Limits.React)
}
