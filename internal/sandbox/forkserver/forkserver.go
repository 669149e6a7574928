// Package forkserver starts Python containers by forking an interpreter that has
// already imported their runtime. That takes milliseconds instead of seconds.
package forkserver

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
)

//go:embed forkserver.py
var source string

var errStopped = errors.New("the preloaded interpreter has stopped")

// Config says what to preload.
type Config struct {
	Python  string
	Preload Preload
	// Launch is the interpreter's own. Its Dir is also its home, where libraries keep what they note at import.
	Launch confine.Launch
	Log    string
}

// Preload names Python modules.
type Preload struct {
	// Needs must import, or the server ends with Mend as its last words.
	Needs string `json:"needs"`
	Mend  string `json:"mend"`
	// Later are imported if they exist in this version of the runtime.
	Later []string `json:"later,omitempty"`
	// Warm is Python that fills the caches of libraries, which each child would otherwise fill again.
	// It runs before the first fork, and may fail in other versions of them.
	Warm string `json:"warm"`
	// Forget are packages that each child imports anew, under its own environment, and from Source if they are there.
	Forget []string `json:"forget,omitempty"`
	Source string   `json:"source"`
	// Trace, if set, is a folder in which each child lists the lines under Source as it runs them.
	Trace string `json:"trace"`
}

// A Request is one container.
type Request struct {
	Args  []string          `json:"args"` // as for python: -m module, -c code or a file
	Env   map[string]string `json:"env"`
	Dir   string            `json:"dir"`
	Log   string            `json:"log"`
	Ports map[int32]int     `json:"ports"` // pod port to local port, for a container that shares the machine's network
	Rules confine.Rules     `json:"rules"`
}

// A Server is one preloaded interpreter.
type Server struct {
	*supervisor.Process
	Config
	ready chan struct{}

	writing  sync.Mutex
	requests io.Writer

	exits sync.Map // process group to chan int
}

// Start returns at once, while the interpreter imports.
func Start(config Config) (*Server, error) {
	events, eventsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer eventsOut.Close()
	preload, _ := json.Marshal(config.Preload) // strings always marshal
	launcher, err := config.Launch.Save(config.Python, config.Log+".launch")
	if err != nil {
		return nil, errors.Join(err, events.Close())
	}
	cmd := launcher.Command(config.Python, "-I", "-u", "-X", "utf8", "-c", source, string(preload), confine.Source)
	cmd.ExtraFiles = []*os.File{eventsOut}
	server := &Server{Config: config, ready: make(chan struct{})}
	if server.requests, err = cmd.StdinPipe(); err == nil {
		server.Process, err = supervisor.StartLogged(cmd, config.Log)
	}
	if err != nil {
		return nil, errors.Join(err, events.Close())
	}
	go server.readEvents(events)
	return server, nil
}

// Preloaded waits until the imports are done.
func (s *Server) Preloaded(ctx context.Context) error {
	select {
	case <-s.ready:
		return nil
	case <-s.Done():
		return errStopped
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Fork starts a container in a supervised group of its own.
func (s *Server) Fork(ctx context.Context, request Request) (*supervisor.Process, error) {
	if err := s.Preloaded(ctx); err != nil {
		return nil, err
	}
	group, err := supervisor.NewGroup()
	if err != nil {
		return nil, err
	}
	reported, exit := make(chan int, 1), make(chan int, 1)
	s.exits.Store(group.ID(), reported)
	s.writing.Lock()
	err = json.NewEncoder(s.requests).Encode(struct {
		Request
		Group int `json:"group"`
	}{request, group.ID()})
	s.writing.Unlock()
	if err != nil {
		group.Kill()
		return nil, errStopped
	}
	go func() {
		select {
		case code := <-reported:
			exit <- code
		case <-s.Done():
			exit <- 137
		}
	}()
	return group.Watch(exit), nil
}

func (s *Server) readEvents(events io.ReadCloser) {
	defer events.Close()
	for decoder := json.NewDecoder(events); ; {
		var event struct {
			Ready       bool
			Group, Code int
		}
		if decoder.Decode(&event) != nil {
			return
		}
		if event.Ready {
			close(s.ready)
		} else if exit, ok := s.exits.LoadAndDelete(event.Group); ok {
			exit.(chan int) <- event.Code
		}
	}
}
