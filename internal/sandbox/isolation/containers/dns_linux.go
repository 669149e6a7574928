package containers

import (
	"context"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/router"
)

const (
	dnsPort       = 53
	maxQueryBytes = 4096
)

// recordLabels stand before a host's name in a query for its SRV or TXT records.
var recordLabels = regexp.MustCompile(`^(_[^.]*\.)+`)

// serveDNS knows who asks, so a pod needs no search list. Each query is then a name that its program asked for.
func (r *runtime) serveDNS() error {
	conn, err := r.router.Own().ListenPacket(r.life, netip.AddrPortFrom(router.Address, dnsPort))
	if err != nil {
		return err
	}
	context.AfterFunc(r.life, func() { _ = conn.Close() })
	go func() {
		for {
			query := make([]byte, maxQueryBytes)
			length, client, err := conn.ReadFrom(query)
			if err != nil {
				return
			}
			go func() {
				from := r.Network.PodAt(client.(*net.UDPAddr).AddrPort().Addr())
				if reply, err := r.answer(from, query[:length]); err == nil {
					_, _ = conn.WriteTo(reply, client) // a client asks again
				}
			}()
		}
	}()
	return nil
}

func (r *runtime) answer(from *podnet.Pod, query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, Authoritative: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	var addresses []netip.Addr
	if from != nil && question.Type != dnsmessage.TypePTR {
		addresses = r.resolve(from, recordLabels.ReplaceAllString(question.Name.String(), ""))
	}
	if addresses == nil {
		reply.RCode = dnsmessage.RCodeNameError
	}
	if question.Type != dnsmessage.TypeA {
		return reply.Pack()
	}
	for _, address := range addresses {
		reply.Answers = append(reply.Answers, dnsmessage.Resource{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: address.As4()},
		})
	}
	return reply.Pack()
}

// resolve also readies what it names, since a connection comes next.
func (r *runtime) resolve(from *podnet.Pod, host string) (addresses []netip.Addr) {
	switch name := r.Network.Lookup(from.Namespace, host); {
	case name.Host == "" || name.Host == "localhost" || strings.HasSuffix(name.Host, ".localhost"):
		return []netip.Addr{localhost}
	case name.Service == nil:
		address, err := r.outside.resolve(from.Namespace, name.Host)
		if err != nil {
			r.Network.Refuse(from, name.Host, time.Now())
			return nil
		}
		return []netip.Addr{address}
	case podnet.IsHeadless(name.Service):
		for _, member := range name.Pods {
			r.exposeLoopback(member, name.Service)
			addresses = append(addresses, member.IP)
		}
		return addresses
	default:
		address, err := netip.ParseAddr(name.Service.Spec.ClusterIP)
		if err != nil {
			return nil
		}
		r.services.refresh(name.Service)
		return []netip.Addr{address}
	}
}
