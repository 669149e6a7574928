package sandbox

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation/containers"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation/processes"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// isolate takes the kind that the options name, or else the first that passes its check.
func (s *Sandbox) isolate(found *installed) error {
	if err := checkLoopback(); err != nil {
		return fmt.Errorf("the sandbox cannot use loopback: %w; bring the loopback interface up", err)
	}
	host := isolation.Host{
		Network: s.network, Python: found.interpreter.Bin("python"), Tools: found.cache.Path(""), State: s.Dir,
		Outputs:   slices.DeleteFunc([]string{s.options.GoCoverDir}, func(dir string) bool { return dir == "" }),
		PublicCAs: filepath.Join(found.of(component.LiteLLM).SitePackages(), "certifi", "cacert.pem"),
	}
	kinds := []settings.Isolation{settings.Containers, settings.Processes, settings.NoIsolation}
	if s.options.Isolation != "" {
		kinds = []settings.Isolation{s.options.Isolation}
	}
	var reasons []string
	for _, kind := range kinds {
		runtime, err := s.startRuntime(kind, host, found)
		if err == nil {
			s.runtime, s.Isolation, s.Weaker = runtime, kind, strings.Join(reasons, "\n")
			s.Settings["E2E_ISOLATION"] = string(kind)
			s.warnOfNoIsolation()
			return nil
		}
		reasons = append(reasons, fmt.Sprintf("The isolation %s does not work here: %s.", kind, err))
	}
	return errors.New(strings.Join(reasons, "\n"))
}

func (s *Sandbox) startRuntime(kind settings.Isolation, host isolation.Host, found *installed) (runtime isolation.Runtime, err error) {
	switch kind {
	case settings.Containers:
		runtime, err = containers.Start(s.life, host, found.cache)
	case settings.Processes:
		runtime, err = processes.Start(s.life, host, &s.ports, s.Description)
	default:
		return processes.StartUnconfined(s.life, host, &s.ports, s.Description)
	}
	if err != nil {
		return nil, err
	}
	if err := isolation.Check(s.life, runtime, host); err != nil {
		runtime.Close()
		if kind == settings.Containers {
			err = fmt.Errorf("%w. %s", err, containers.HowToAllow)
		}
		return nil, err
	}
	return runtime, nil
}

func (s *Sandbox) warnOfNoIsolation() {
	if s.Isolation == settings.NoIsolation {
		s.Warn("isolation", strings.TrimSpace("the sandbox's pods have NO ISOLATION: they can change your files, and reach all that you can.\n"+s.Weaker))
	}
}

// NeedsContainers gives the reason why the sandbox has none, with the way to get them, or nil.
func (d Description) NeedsContainers() error {
	switch {
	case d.Isolation == settings.Containers:
		return nil
	case d.Weaker == "":
		return fmt.Errorf("the sandbox has the isolation %s; start it with --isolation=containers", d.Isolation)
	}
	reason, _, _ := strings.Cut(d.Weaker, "\nThe isolation ")
	return errors.New(reason)
}

// checkLoopback connects, since Linux lets a program listen on a loopback interface that is down.
func checkLoopback() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	conn, err := net.DialTimeout("tcp", listener.Addr().String(), controlTimeout)
	if err != nil {
		return err
	}
	return conn.Close()
}
