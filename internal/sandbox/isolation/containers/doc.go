// Package containers gives each pod a network, files and processes of its own, on Linux, with no root.
//
// The router makes the network, and bubblewrap the rest. A program of a real image or of an image map runs under bubblewrap.
// For one that forks from a warm interpreter, bubblewrap only holds the container open, and the fork joins it.
package containers

// HowToAllow names the settings that most often forbid containers.
const HowToAllow = "On Ubuntu 24.04 and later, run sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. " +
	"In Docker, add --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"
