package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/defects"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// NextTag is the image tag under which pods get the runtime of Options.Next. Any other tag keeps the first runtime.
const NextTag = "upgraded"

// Next is the release that a sandbox is upgraded to. Its fields are as in Options.
type Next struct {
	AgentPackage, Operator string
	// Defect, if set, is one of UpgradeDefects.
	Defect string
}

// UpgradeDefects lists the ways to break an upgrade on purpose. They act on the stand-in operator and its CRDs.
func UpgradeDefects() []Defect { return defects.OfUpgrades }

func (s *Sandbox) preloadNext(found *installed) (images.Map, error) {
	if s.options.Next == nil {
		return nil, nil
	}
	runtime := pythonRuntimes[runtimeIndex(component.Agent)]
	runtime.source, runtime.image.Tag = s.Source()+"-"+NextTag, NextTag
	if err := fillSource(runtime.source, found.nextAgent, s.options.Next.AgentPackage); err != nil {
		return nil, err
	}
	agent, err := s.startInterpreter(runtime, found.nextAgent)
	memory := s.lazily(extra{memoryPins, operator.MemoryImage, func(s *Sandbox, own tools.Prefix, _ *installed) (images.Image, error) {
		return s.memoryImage(own, runtime.source)
	}}, found)
	memory.Tag = NextTag
	return images.Map{agent, memory}, err
}

// Upgrade moves to Options.Next. The stand-in operator restarts, and asks for the new runtime.
// Where the operator is a chart's, the caller then upgrades that with the values that Upgrade returns.
func (s *Sandbox) Upgrade(ctx context.Context) (chartValues []string, err error) {
	agent := slices.IndexFunc(s.Components, func(part component.Component) bool { return part.Name == component.Agent })
	s.Components[agent] = pythonRuntimes[runtimeIndex(component.Agent)].describe(s.found.nextAgent, nil)
	s.describeStore(s.found.nextAgent)
	s.markLocal(s.options.Next.AgentPackage)
	s.operator.Store(&s.found.nextOperator)
	if err := s.client.Update(ctx, s.published()); err != nil || s.options.NoOperator {
		return append(slices.Clone(s.ChartValues),
			"defaultImages.agentRuntime="+operator.AgentImage+":"+NextTag, "defaultImages.memoryService="+operator.MemoryImage+":"+NextTag), err
	}
	s.stopStandIn()
	for _, defect := range defects.OfUpgrades {
		if defect.Name == s.options.Next.Defect {
			s.injector.Inject("", defect) // every run's objects
			if crd, patch := defect.CRDPatch(); crd != nil {
				err = s.client.Patch(ctx, crd, client.RawPatch("application/json-patch+json", patch))
			}
		}
	}
	if err := errors.Join(err, s.startStandIn(":"+NextTag)); err != nil {
		return nil, fmt.Errorf("upgrading the stand-in operator: %w", err)
	}
	return nil, nil
}
