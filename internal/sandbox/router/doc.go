// Package router gives each pod a network of its own, on Linux.
//
// The router is a copy of this program in a new user namespace, where it may make networks.
// Each pod has a veth pair to the router's network, which has no link to the machine's.
// There, every address but a pod's is local, so a connection is refused unless the sandbox listens for it.
// The sandbox listens and dials with sockets that the router makes and passes out.
//
// pasta and slirp4netns would not do, since each call must be traced to its pod, and then carried, served or reported.
package router
