package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
)

const maxRefused = 20

// A Grant is what the pods of one namespace get beyond the sandbox's own settings.
type Grant struct {
	// Images is a list of image map entries. Their paths start at Folder, which is also their working folder.
	Images json.RawMessage
	Folder string
	// Hosts are those outside that the pods may reach, each with or without a port.
	Hosts []string
	// CAFile has the authorities that the pods then trust. Without it they trust the public ones.
	CAFile string
}

// Grant replaces a namespace's grant, for the pods that start from now on.
func (d Description) Grant(ctx context.Context, namespace string, g Grant) error {
	var entries images.Map
	err := json.Unmarshal(g.Images, &entries)
	for i := 0; err == nil && i < len(entries); i++ {
		entries[i].Dir = cmp.Or(entries[i].Dir, g.Folder)
		err = entries.Resolve(i, g.Folder, mappableBuiltIns) // here, by the user's own PATH
	}
	g.Images, _ = json.Marshal(entries)
	if body, _ := json.Marshal(g); err == nil {
		_, err = d.control(ctx, http.MethodPost, "grants/"+namespace, string(body))
	}
	return err
}

// Refused lists the hosts outside that a namespace's pods were kept from.
func (d Description) Refused(ctx context.Context, namespace string) ([]string, error) {
	hosts, err := d.control(ctx, http.MethodGet, "grants/"+namespace, "")
	return strings.Fields(hosts), err
}

// grants has each namespace's.
type grants struct {
	mu      sync.Mutex
	given   map[string]granted
	refused map[string]map[string]bool
}

type granted struct {
	Grant
	images images.Map
}

func (g *grants) of(namespace string) granted {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.given[namespace]
}

func (g *grants) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var given granted
	if r.Method == http.MethodGet {
		_, _ = w.Write([]byte(strings.Join(slices.Sorted(maps.Keys(g.refused[r.PathValue("namespace")])), " ")))
	} else if err := errors.Join(json.NewDecoder(r.Body).Decode(&given.Grant), json.Unmarshal(given.Images, &given.images)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else {
		g.given[r.PathValue("namespace")] = given
	}
}

// admits is asked for each destination that is no pod and no Service.
func (g *grants) admits(namespace, hostPort string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	host, _, _ := net.SplitHostPort(hostPort)
	if slices.ContainsFunc(g.given[namespace].Hosts, func(allowed string) bool {
		return strings.EqualFold(allowed, hostPort) || strings.EqualFold(strings.Trim(allowed, "[]"), host)
	}) {
		return true
	} else if g.refused[namespace] == nil {
		g.refused[namespace] = map[string]bool{}
	}
	if len(g.refused[namespace]) < maxRefused {
		g.refused[namespace][hostPort] = true
	}
	return false
}
