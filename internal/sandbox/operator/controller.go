package operator

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

const workersPerKind = 4

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Run reconciles until ctx ends.
// It does without controller-runtime's manager and handlers, which bring all of client-go's informers into the program.
func Run(ctx context.Context, cluster *rest.Config, options Options) error {
	known, err := newScheme()
	if err != nil {
		return err
	}
	objects, err := cache.New(cluster, cache.Options{Scheme: known})
	if err != nil {
		return err
	}
	cached, err := client.New(cluster, client.Options{Scheme: known, Cache: &client.CacheOptions{Reader: objects}})
	if err != nil {
		return err
	}
	o := &operator{Client: cached, Options: options}

	group, ctx := errgroup.WithContext(logr.NewContextWithSlogLogger(ctx, slog.New(slog.NewTextHandler(options.Log, nil))))
	group.Go(func() error { return objects.Start(ctx) })
	for _, kind := range o.kinds() {
		group.Go(func() error { return reconciler{operator: o, kind: kind}.run(ctx, objects) })
	}
	return group.Wait()
}

// run is the controller of one kind.
func (r reconciler) run(ctx context.Context, objects cache.Cache) error {
	requests := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	context.AfterFunc(ctx, requests.ShutDown)
	if err := r.watch(ctx, objects, requests); err != nil || !objects.WaitForCacheSync(ctx) {
		return err
	}
	var workers sync.WaitGroup
	for range workersPerKind {
		workers.Go(func() { r.work(ctx, requests) })
	}
	workers.Wait()
	return nil
}

func (r reconciler) work(ctx context.Context, requests queue) {
	for {
		request, shutDown := requests.Get()
		if shutDown || ctx.Err() != nil {
			return
		}
		log := logr.FromContextOrDiscard(ctx).WithValues("kind", r.kind.Name, "namespace", request.Namespace, "name", request.Name)
		if _, err := r.Reconcile(logr.NewContext(ctx, log), request); err != nil {
			log.Error(err, "Reconciler error")
			requests.AddRateLimited(request)
		} else {
			requests.Forget(request)
		}
		requests.Done(request)
	}
}

// watch asks for a resource to be reconciled when it changes, or one of its children, or a resource that it may refer to.
func (r reconciler) watch(ctx context.Context, objects cache.Cache, requests queue) error {
	err := onChange(ctx, objects, r.kind.empty(), func(resource client.Object) {
		requests.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(resource)})
	})
	children := []client.Object{
		&appsv1.Deployment{}, &corev1.Pod{}, &corev1.Service{}, &corev1.ConfigMap{}, &corev1.ServiceAccount{}, &gatewayv1.HTTPRoute{},
	}
	for _, child := range children {
		err = errors.Join(err, onChange(ctx, objects, child, func(child client.Object) { r.kind.enqueueParent(child, requests) }))
	}
	referenced := slices.Collect(maps.Values(r.kind.References))
	for _, other := range r.kinds() {
		if !slices.Contains(referenced, other.Name) {
			continue
		}
		err = errors.Join(err, onChange(ctx, objects, other.empty(), func(changed client.Object) {
			for _, request := range r.kind.affected(ctx, changed) {
				requests.Add(request)
			}
		}))
	}
	return err
}

// onChange calls changed for each object of the example's kind that is made, edited or deleted.
func onChange(ctx context.Context, objects cache.Cache, example client.Object, changed func(client.Object)) error {
	informer, err := objects.GetInformer(ctx, example, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	notify := func(object any) {
		if tombstone, is := object.(toolscache.DeletedFinalStateUnknown); is {
			object = tombstone.Obj
		}
		changed(object.(client.Object))
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    notify,
		UpdateFunc: func(_, object any) { notify(object) },
		DeleteFunc: notify,
	})
	return err
}
