package containers

import (
	"net/netip"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

func (r *runtime) Flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() != nil {
		return
	}
	for _, p := range r.pods {
		p.readRefusals()
	}
	for _, packet := range r.datagrams.Read() {
		if p := r.pods[packet.From.Addr()]; p != nil {
			p.noteRefusal(packet.To, packet.At)
		}
	}
}

func (p *pod) readRefusals() {
	for _, packet := range p.refusals.Read() {
		p.noteRefusal(packet.From, packet.At)
	}
}

// noteRefusal passes over the cluster's own addresses, and the pod's own ports while nothing listens there.
func (p *pod) noteRefusal(dialled netip.AddrPort, at time.Time) {
	address := dialled.Addr()
	if podnet.PodRange.Contains(address) || podnet.ServiceRange.Contains(address) || address.IsMulticast() {
		return
	}
	if _, isOwn := p.ports.Load(int32(dialled.Port())); isOwn && address == localhost {
		return
	}
	p.runtime.Network.Refuse(p.Pod, p.runtime.outside.hostPort(dialled), at)
}
