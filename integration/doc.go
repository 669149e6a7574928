// Package integration tests the packaged suite as its users run it, against real sandboxes. It needs Linux.
package integration
