package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

// A Grant is what the pods of one namespace get beyond the sandbox's own settings.
type Grant struct {
	podnet.Grant
	// Images is a list of image map entries. Their paths start at Folder, which is also their working folder.
	Images json.RawMessage
	Folder string
	// Containers have their images made ready, so that no pod's time limit has to cover a pull.
	Containers []corev1.Container
	// TimeoutScale stretches the pods' probes.
	TimeoutScale float64
}

// Grant replaces a namespace's grant, for the pods that start from now on.
func (d Description) Grant(ctx context.Context, namespace string, g Grant) error {
	var entries images.Map
	if g.Images != nil {
		if err := json.Unmarshal(g.Images, &entries); err != nil {
			return err
		}
	}
	for i := range entries {
		if entries[i].Archive == "" {
			entries[i].Dir = cmp.Or(entries[i].Dir, g.Folder)
		}
		if err := entries.Resolve(i, g.Folder, mappableBuiltIns); err != nil { // here, by the user's own PATH
			return err
		}
	}
	g.Images, _ = json.Marshal(entries) // texts
	ctx, cancel := context.WithTimeout(ctx, oci.PullTimeout)
	defer cancel()
	return d.call(ctx, namespace, "grant", g, new(any))
}

func (s *Sandbox) grant(namespace string, g Grant) (any, error) {
	given := &granted{timeoutScale: g.TimeoutScale}
	if err := json.Unmarshal(g.Images, &given.images); err != nil {
		return nil, err
	}
	s.grants.given.Store(namespace, given)
	s.network.SetGrant(namespace, g.Grant)
	var fetching sync.WaitGroup
	for _, container := range g.Containers {
		fetching.Go(func() { _, _ = s.findImage(namespace, container) }) // its pod shows the error
	}
	fetching.Wait()
	return nil, nil
}

// grants has each namespace's.
type grants struct {
	given sync.Map
	// forwards has the address that Forward gave for each namespace and Service.
	forwards sync.Map
}

type granted struct {
	images       images.Map
	timeoutScale float64
	roots        sync.Map
}

// of gives a new, empty one for a namespace that has none.
func (g *grants) of(namespace string) *granted {
	if given, found := g.given.Load(namespace); found {
		return given.(*granted)
	}
	return &granted{}
}

func (g *granted) once(source string, unpack func() (oci.Root, error)) (oci.Root, error) {
	first, _ := g.roots.LoadOrStore(source, sync.OnceValues(unpack))
	return first.(func() (oci.Root, error))()
}

func (s *Sandbox) probeScale(namespace string) float64 {
	return cmp.Or(s.grants.of(namespace).timeoutScale, s.options.TimeoutScale, 1)
}

// A Mark parts what a namespace's pods did before a moment from what they do after it.
type Mark struct {
	// At is later than each line that is in their logs.
	At time.Time
	// Refusals are their refused calls to the outside since the last mark.
	Refusals []podnet.Refusal
}

// Mark makes one.
func (d Description) Mark(ctx context.Context, namespace string) (mark Mark, err error) {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	err = d.call(ctx, namespace, "mark", nil, &mark)
	return mark, err
}

func (s *Sandbox) mark(namespace string, _ any) (Mark, error) {
	s.runtime.Flush()
	return Mark{Refusals: s.network.TakeRefusals(namespace), At: s.node.MarkLogs(namespace)}, nil
}

// Forward gives an address that leads to host:port of a Service. A bare process reaches it with no proxy and no DNS.
func (d Description) Forward(ctx context.Context, namespace, hostPort string) (address string, err error) {
	err = d.call(ctx, namespace, "forward", hostPort, &address)
	return address, err
}

func (s *Sandbox) forward(namespace, hostPort string) (string, error) {
	key := [2]string{namespace, hostPort}
	if address, found := s.grants.forwards.Load(key); found {
		return address.(string), nil
	}
	listener, err := s.runtime.Listen()
	if err != nil {
		return "", err
	}
	s.network.Accept(listener, func(conn net.Conn) {
		if to, _, found := s.network.Find(namespace, hostPort); found {
			s.network.Carry(conn, nil, to)
		}
	})
	s.grants.forwards.Store(key, listener.Addr().String())
	return listener.Addr().String(), nil
}
