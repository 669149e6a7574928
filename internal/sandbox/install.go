package sandbox

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// installed holds the prefix of each pinned list.
type installed struct {
	controlPlane, ollama tools.Prefix
	// interpreter has a Python with no packages.
	interpreter tools.Prefix
	python      []tools.Prefix // one for each of pythonRuntimes
	gatewayCRDs string
	// operator is the command of Options.Operator.
	operator []string
	// These are those of Options.Next.
	nextAgent    tools.Prefix
	nextOperator []string
	cache        *tools.Cache
}

func runtimeIndex(part string) int {
	return slices.IndexFunc(pythonRuntimes, func(r pythonRuntime) bool { return r.component == part })
}

func (i *installed) of(part string) tools.Prefix { return i.python[runtimeIndex(part)] }

func install(ctx context.Context, cache *tools.Cache, options Options) (*installed, error) {
	found := &installed{cache: cache, python: make([]tools.Prefix, len(pythonRuntimes))}
	interpreter, err := cache.Install(ctx, "python")
	if err != nil {
		return nil, err
	}
	found.interpreter = interpreter
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if found.controlPlane, err = cache.Install(ctx, "control-plane"); err == nil && options.OllamaModels != "" {
			found.ollama, err = cache.Install(ctx, "ollama")
		}
		return err
	})
	group.Go(func() (err error) {
		found.gatewayCRDs, err = cache.GatewayCRDs(ctx)
		return err
	})
	python := func(into *tools.Prefix, pins, requirement string) {
		group.Go(func() (err error) {
			if requirement == "" {
				*into, err = cache.Install(ctx, pins)
			} else if *into, err = cache.PythonPackage(ctx, pins, requirement); err != nil {
				err = fmt.Errorf("E2E_AGENT_PACKAGE: %w", err)
			}
			return err
		})
	}
	operator := func(into *[]string, source string) {
		group.Go(func() (err error) {
			if source == "" {
				return nil
			} else if *into, err = oci.Program(ctx, source, cache.Path("images"), options.Progress); err != nil {
				err = fmt.Errorf("E2E_OPERATOR: %w", err)
			}
			return err
		})
	}
	for i, runtime := range pythonRuntimes {
		python(&found.python[i], runtime.pins, map[string]string{component.Agent: options.agentPackage()}[runtime.component])
	}
	operator(&found.operator, options.Operator)
	if options.Next != nil {
		python(&found.nextAgent, pythonRuntimes[runtimeIndex(component.Agent)].pins, options.Next.AgentPackage)
		operator(&found.nextOperator, options.Next.Operator)
	}
	return found, group.Wait()
}
