// Package evidence saves what is needed to understand a failed spec without running it again.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

const (
	logLines      = 500
	parallelReads = 8
)

// A Scene is what a spec had to do with.
type Scene struct {
	Client    *cluster.Client
	Gateway   *gateway.Gateway
	Resources []cluster.Ref
	Message   string
	Exchanges []trace.Exchange
	// BuiltIn has the workloads of Kubernetes's own kinds.
	BuiltIn []cluster.Ref
	// OperatorLog reads the log of whichever operator runs.
	OperatorLog func(context.Context) (string, error)
}

// Save writes the scene into dir, redacted. What cannot be read becomes a line in notes.txt.
// It fails only if dir cannot be made.
func (s Scene) Save(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	ctx = retry.Never(ctx) // what is broken stays so
	f := &folder{dir: dir}
	f.text("failure.txt", s.Message, nil)
	f.yaml("exchanges.yaml", s.Exchanges, nil)

	var group errgroup.Group
	group.SetLimit(parallelReads)
	group.Go(func() error {
		log, err := s.OperatorLog(ctx)
		f.text("operator.log", log, err)
		return nil
	})
	for _, resource := range s.Resources {
		group.Go(func() error {
			s.saveResource(ctx, f, resource)
			return nil
		})
	}
	for _, workload := range s.BuiltIn {
		group.Go(func() error {
			s.saveBuiltIn(ctx, f, workload)
			return nil
		})
	}
	_ = group.Wait() // failures are notes
	if f.notes != nil {
		slices.Sort(f.notes)
		f.text("notes.txt", strings.Join(f.notes, "\n"), nil)
	}
	return nil
}

func (s Scene) saveResource(ctx context.Context, f *folder, resource cluster.Ref) {
	in := func(file string) string { return filepath.Join(resource.Namespace, resource.ChildName(), file) }
	object, err := resource.Object(ctx)
	f.yaml(in("resource.yaml"), object, err)
	deployment, err := resource.Deployment(ctx)
	f.yaml(in("deployment.yaml"), deployment, err)
	service, err := resource.Service(ctx)
	f.yaml(in("service.yaml"), service, err)
	route, err := resource.HTTPRoute(ctx)
	f.yaml(in("httproute.yaml"), route, err)
	events, err := s.events(ctx, resource)
	f.text(in("events.txt"), events, err)

	pods, err := resource.Pods(ctx)
	f.note(in("pods"), err)
	s.savePods(ctx, f, in, pods)
	if resource.Kind == cluster.Agent {
		memory, err := gateway.Agent{Route: s.Gateway.Route(resource.Path())}.Events(ctx, "")
		f.yaml(in("memory-events.yaml"), memory, err)
	}
}

func (s Scene) saveBuiltIn(ctx context.Context, f *folder, workload cluster.Ref) {
	in := func(file string) string {
		return filepath.Join(workload.Namespace, strings.ToLower(workload.Kind)+"-"+workload.Name, file)
	}
	events, err := s.events(ctx, workload)
	f.text(in("events.txt"), events, err)
	pods, err := workload.OwnedPods(ctx)
	f.note(in("pods"), err)
	s.savePods(ctx, f, in, pods)
}

func (s Scene) savePods(ctx context.Context, f *folder, in func(file string) string, pods []corev1.Pod) {
	for _, pod := range pods {
		f.yaml(in(pod.Name+".yaml"), &pod, nil)
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			log, err := s.Client.Log(ctx, pod, container.Name, false, logLines)
			f.text(in(pod.Name+"."+container.Name+".log"), log, err)
			if container.LastTerminationState.Terminated != nil {
				log, err := s.Client.Log(ctx, pod, container.Name, true, logLines)
				f.text(in(pod.Name+"."+container.Name+".previous.log"), log, err)
			}
		}
	}
}

// events leaves out those of other users of a shared namespace.
func (s Scene) events(ctx context.Context, resource cluster.Ref) (string, error) {
	var events corev1.EventList
	err := s.Client.List(ctx, &events, client.InNamespace(resource.Namespace))
	var lines []string
	for _, e := range events.Items {
		if strings.Contains(e.InvolvedObject.Name+"-", resource.Name+"-") {
			lines = append(lines, fmt.Sprintf("%s %s %s %s/%s: %s",
				e.CreationTimestamp.UTC().Format("15:04:05"), e.Type, e.Reason, e.InvolvedObject.Kind, e.InvolvedObject.Name, e.Message))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n"), err
}

type folder struct {
	dir   string
	mu    sync.Mutex
	notes []string
}

func (f *folder) yaml(name string, value any, err error) {
	if err != nil {
		f.note(name, err)
		return
	}
	text, err := redactedYAML(value)
	f.text(name, text, err)
}

// redactedYAML redacts before it lays out, since YAML may fold a secret across lines.
func redactedYAML(value any) (string, error) {
	object, isObject := value.(client.Object)
	if isObject {
		object.SetManagedFields(nil)
	}
	var tree any
	text, err := yaml.Marshal(value)
	if err := errors.Join(err, yaml.Unmarshal(text, &tree)); err != nil {
		return "", err
	}
	if content, _ := tree.(map[string]any); isObject {
		redact.AddObjects(content) // the cluster may have added credentials, which the logs then show
		redact.Object(content)
	}
	text, err = yaml.Marshal(redact.Tree(tree))
	return string(text), err
}

func (f *folder) text(name, text string, err error) {
	if path := filepath.Join(f.dir, name); err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(redact.Text(text)+"\n"), 0o644))
	}
	f.note(name, err)
}

func (f *folder) note(name string, err error) {
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.notes = append(f.notes, fmt.Sprintf("%s is missing: %v", name, err))
	}
}
