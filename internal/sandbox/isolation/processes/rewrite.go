package processes

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// nowhere is a port at which nothing listens.
const nowhere = 1

// paths maps a path inside the container to the local one that stands for it.
type paths map[string]string

func pathsOf(mounts []isolation.Mount) paths {
	all := paths{}
	for _, mount := range mounts {
		all[mount.Path] = mount.Source
	}
	return all
}

// local rewrites a path under a mount, given alone or as --flag=path. Other text is kept.
func (p paths) local(word string) string {
	flag, path := "", word
	if name, value, found := strings.Cut(word, "="); found && strings.HasPrefix(name, "-") {
		flag, path = name+"=", value
	}
	longest := ""
	for inside := range p {
		if (path == inside || strings.HasPrefix(path, inside+"/")) && len(inside) > len(longest) {
			longest = inside
		}
	}
	return flag + p[longest] + path[len(longest):]
}

// swapPortFlag replaces the value of --port with the local port that stands for it.
func swapPortFlag(words []string, local map[int32]int) {
	for i := 1; i < len(words); i++ {
		port, err := strconv.ParseInt(words[i], 10, 32)
		if err == nil && words[i-1] == "--port" && local[int32(port)] != 0 {
			words[i] = strconv.Itoa(local[int32(port)])
		}
	}
}

// leadToPostgreSQL gives each of its URLs a loopback address, since its client knows no proxy. It lists their ports.
func (p *pod) leadToPostgreSQL(env map[string]string) (used []int) {
	for name, value := range env {
		dsn, err := url.Parse(value)
		if err != nil || !strings.HasPrefix(dsn.Scheme, "postgres") || dsn.Host == "" {
			continue
		}
		port := p.runtime.localPort(p.Namespace, dsn.Host)
		before := "//"
		if dsn.User != nil {
			before = "@"
		}
		env[name] = strings.Replace(value, before+dsn.Host, before+ports.Address(port), 1)
		if port != nowhere {
			used = append(used, port)
		}
	}
	return used
}

// localPort finds the one that stands for host:port in the cluster.
func (r *Runtime) localPort(namespace, hostPort string) int {
	to, _, _ := r.Network.Find(namespace, hostPort)
	r.mu.Lock()
	defer r.mu.Unlock()
	if found := r.pods[to.Pod]; found != nil && found.ports[to.Port] != 0 {
		return found.ports[to.Port]
	}
	return nowhere
}
