// Package ports hands out loopback ports that nothing takes before a child binds them.
//
// Asking the kernel for a free port is a race: it may give the same port to an
// outgoing connection. So ports come from below the ephemeral range, in blocks,
// and a pool claims a block by listening on its first port.
package ports

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

const (
	firstPort = 15000
	lastPort  = 29999
	blockSize = 200
)

// wellKnown are the ports of common servers in the range, such as RabbitMQ, Redis, Milvus, CockroachDB and MongoDB.
// Landlock's rules know ports and not hosts, so a pod that may reach one of the pool's may reach it on any host.
var wellKnown = []int{
	15432, 15671, 15672, 15674, 15675, 15692, 16379, 16443, 16686, 18080, 18083, 19042, 19092, 19200, 19530, 20000,
	22000, 24224, 25060, 25061, 25565, 25672, 26257, 26379, 27017, 27018, 27019, 28015, 28017, 29015, 29092, 29418,
}

// A Pool is the ports of one sandbox, or of one process of a run. The zero value is ready to use.
type Pool struct {
	mu     sync.Mutex
	claims []net.Listener
	free   []int
}

// Address is the loopback address of a port.
func Address(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// Take returns a port that is free now.
func (p *Pool) Take() (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if len(p.free) == 0 {
			if err := p.claimBlock(); err != nil {
				return 0, err
			}
		}
		port := p.free[0]
		p.free = p.free[1:]
		if bindable(port) {
			return port, nil
		}
	}
}

// bindable does not listen: a child forked at this moment would hold a listener open until its exec.
func bindable(port int) bool {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket)
	syscall.CloseOnExec(socket)
	return syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1) == nil &&
		syscall.Bind(socket, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}) == nil
}

// Owns is true for a port that the pool has, or has handed out.
func (p *Pool) Owns(port int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !slices.Contains(wellKnown, port) && slices.ContainsFunc(p.claims, func(claim net.Listener) bool {
		base := claim.Addr().(*net.TCPAddr).Port
		return base < port && port < base+blockSize
	})
}

// Release returns a port. It is reused last, so that a stale route finds nobody there.
func (p *Pool) Release(port int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, port)
}

// Close gives up every block.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, claim := range p.claims {
		_ = claim.Close()
	}
	p.claims, p.free = nil, nil
}

func (p *Pool) claimBlock() (err error) {
	for base := firstPort; base < lastPort; base += blockSize {
		var claim net.Listener
		if claim, err = net.Listen("tcp", Address(base)); err != nil {
			continue
		}
		p.claims = append(p.claims, claim)
		for port := base + 1; port < base+blockSize; port++ {
			if !slices.Contains(wellKnown, port) {
				p.free = append(p.free, port)
			}
		}
		return nil
	}
	return fmt.Errorf("no free port on 127.0.0.1 from %d to %d (%w); stop other sandboxes", firstPort, lastPort, err)
}
