package router

import (
	"encoding/json"
	"net/netip"
	"os"
	"runtime"

	"github.com/vishvananda/netns"
	"golang.org/x/sys/unix"
)

const (
	role            = "kaos-acceptance-router"
	maxMessageBytes = 4096
	// The router inherits its two lines as these descriptors.
	networksLine, socketsLine = 3, 4
)

type action int

const (
	setUp action = iota
	addNetwork
	dropNetwork
	redirect
	openSocket
)

type request struct {
	Do                     action
	Network                int
	Address                netip.Addr
	Family, Kind, Protocol int
}

type answer struct {
	Error   string
	Network int
	// socket travels beside the text.
	socket int
}

// Any program that can start a sandbox is its router too.
func init() {
	if len(os.Args) != 2 || os.Args[1] != role {
		return
	}
	if own, err := netns.Get(); err == nil {
		ended := make(chan error)
		go func() { ended <- server{own}.serve(networksLine) }()
		go func() { ended <- server{own}.serve(socketsLine) }()
		<-ended
	}
	os.Exit(0) // the sandbox learns of an error from its next request
}

type server struct{ own netns.NsHandle }

// serve answers until the sandbox closes the line, which it does however it ends.
func (s server) serve(descriptor int) error {
	runtime.LockOSThread() // a network is joined by a thread
	conn, err := unixConn(descriptor)
	if err != nil {
		return err
	}
	for requests := json.NewDecoder(conn); ; {
		var r request
		if err := requests.Decode(&r); err != nil {
			return err
		}
		a, err := s.obey(r)
		if err := netns.Set(s.own); err != nil {
			return err
		}
		var control []byte
		if err != nil {
			a.Error = err.Error()
		} else if r.Do == openSocket {
			control = unix.UnixRights(a.socket)
		}
		text, _ := json.Marshal(a) // a text and a number
		if _, _, err := conn.WriteMsgUnix(text, control, nil); err != nil {
			return err
		}
		if control != nil {
			_ = unix.Close(a.socket)
		}
	}
}

// obey may leave its thread in a pod's network.
func (s server) obey(r request) (a answer, err error) {
	switch r.Do {
	case setUp:
		err = setUpRouter()
	case addNetwork:
		a.Network, err = s.addPod(r.Address)
	case dropNetwork:
		err = unix.Close(r.Network)
	case redirect:
		err = redirectAllPorts(r.Address)
	case openSocket:
		if r.Network != 0 {
			err = netns.Set(netns.NsHandle(r.Network))
		}
		if err == nil {
			a.socket, err = unix.Socket(r.Family, r.Kind|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, r.Protocol)
		}
	}
	return a, err
}
