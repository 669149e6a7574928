package containers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/router"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

const tendInterval = 250 * time.Millisecond

type runtime struct {
	isolation.Host
	life      context.Context
	end       context.CancelFunc
	tending   sync.WaitGroup
	bwrap     string
	router    *router.Router
	authority *authority
	services  services
	outside   outside

	// mu guards the pods, and the reading of every capture.
	mu        sync.Mutex
	pods      map[netip.Addr]*pod
	datagrams router.Capture
}

// Possible gives the reason why this machine allows no containers, or nil. It installs nothing.
func Possible() error {
	started, err := router.Start()
	if err != nil {
		return fmt.Errorf("%w. %s", err, HowToAllow)
	}
	started.Stop()
	return nil
}

// Start gives the runtime, whose listeners end with ctx.
func Start(ctx context.Context, host isolation.Host, cache *tools.Cache) (isolation.Runtime, error) {
	started, err := router.Start()
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, HowToAllow)
	}
	r := &runtime{Host: host, router: started, pods: map[netip.Addr]*pod{}}
	r.life, r.end = context.WithCancel(ctx)
	r.services = services{runtime: r, open: map[netip.AddrPort]net.Listener{}}
	r.outside = outside{runtime: r, addresses: map[string]netip.Addr{}, open: map[netip.AddrPort]bool{}}

	bubblewrap, installErr := cache.Install(ctx, "bubblewrap")
	r.bwrap = bubblewrap.Bin("bwrap")
	r.authority, err = newAuthority()
	if err := errors.Join(installErr, err, r.serveDNS()); err != nil {
		r.Close()
		return nil, err
	}
	if r.datagrams, err = started.Own().CaptureDatagrams(); err != nil {
		r.Close()
		return nil, err
	}
	r.tending.Go(func() {
		defer r.datagrams.Close()
		wait.UntilWithContext(r.life, r.tend, tendInterval)
	})
	return r, nil
}

// tend follows the Services, and reads the captures before they overflow.
func (r *runtime) tend(context.Context) {
	r.services.refreshAll()
	r.Flush()
}

func (r *runtime) Listen() (net.Listener, error) {
	return r.router.Own().Listen(r.life, netip.AddrPortFrom(router.Address, 0))
}

func (r *runtime) Outside() confine.Launch {
	return confine.Launch{Rules: confine.Rules{Namespaces: r.router.Own().Namespaces()}, Env: map[string]string{}}
}

func (r *runtime) Close() {
	r.end()
	r.tending.Wait()
	r.router.Stop()
}
