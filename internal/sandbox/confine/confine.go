// Package confine starts a program that is closed in: inside namespaces, or under Landlock or macOS's sandbox.
// A Python module does that: Go cannot join a user namespace, go-landlock would confine the sandbox itself,
// and a forked interpreter needs the same code.
package confine

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
)

// Source is the Python module that obeys Rules. A fork server runs it too.
//
//go:embed confine.py
var Source string

// Rules say how a process is closed in. The zero value leaves it free.
type Rules struct {
	// Namespaces are files under /proc, in the order in which they are joined.
	Namespaces []string  `json:"namespaces,omitempty"`
	Landlock   *Landlock `json:"landlock,omitempty"`
	// Seatbelt is a profile for macOS's sandbox.
	Seatbelt string `json:"seatbelt,omitempty"`
}

// Landlock is a ruleset in the kernel's own terms.
type Landlock struct {
	// These are the kinds of access that are refused unless a path or a port grants them.
	Files   uint64 `json:"files"`
	Network uint64 `json:"network"`
	Scopes  uint64 `json:"scopes"`

	Paths map[string]uint64 `json:"paths"`
	Ports []int             `json:"ports"`
	// Seccomp is a filter for what Landlock cannot refuse, in hexadecimal.
	Seccomp string `json:"seccomp"`
}

// A Launch is all that a command runs with.
type Launch struct {
	Rules Rules             `json:"rules"`
	Env   map[string]string `json:"env"`
	Dir   string            `json:"dir"`
}

// A Launcher makes the commands of one Launch.
type Launcher struct{ python, file string }

// Save keeps the launch in a file, since any user of the machine can read a process's arguments.
func (l Launch) Save(python, file string) (Launcher, error) {
	text, err := json.Marshal(l)
	if err != nil {
		return Launcher{}, err
	}
	return Launcher{python, file}, os.WriteFile(file, text, 0o600)
}

// Command looks its program up in the launch's own PATH.
func (l Launcher) Command(words ...string) *exec.Cmd {
	cmd := exec.Command(l.python, append([]string{"-I", "-S", "-X", "utf8", "-c", Source, l.file}, words...)...)
	cmd.Env = []string{}
	return cmd
}
