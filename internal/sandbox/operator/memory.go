package operator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

// readScopes go from the narrowest to the widest.
// "user" is allowed, as by a KAOS that authenticates users: the sandbox takes x-principal on trust.
var readScopes = []string{"session", "agent", "user"}

// agentMemory is what config.memory adds to an agent's plan.
type agentMemory struct {
	env        environment
	conditions []metav1.Condition
}

// A storeLink is what an agent finds of the MemoryStore that it names.
type storeLink struct {
	// endpoint is "" unless the store is ready.
	endpoint     string
	maxReadScope string
	message      string
}

// memoryStoreName is "" for an agent that names no store.
func memoryStoreName(agent *api.Agent) string {
	if agent.Spec.Config.Memory == nil {
		return ""
	}
	return agent.Spec.Config.Memory.MemoryStore
}

// memoryOf gives an agent its own memory or a store. Without its store it falls back to its own, unless it is new and waits.
func (o *operator) memoryOf(ctx context.Context, agent *api.Agent) (agentMemory, error) {
	memory := agent.Spec.Config.Memory
	if memory == nil {
		return agentMemory{}, nil
	}
	degraded := metav1.Condition{Type: "MemoryDegraded", Status: metav1.ConditionFalse, Reason: "MemoryHealthy", Message: "Memory is healthy"}
	if memory.MemoryStore == "" {
		return agentMemory{env: memoryVariables(agent, "local", storeLink{}), conditions: []metav1.Condition{degraded}}, nil
	}

	store, err := o.linkStore(ctx, agent)
	if err != nil {
		return agentMemory{}, err
	}
	degraded.Message = store.message
	if store.endpoint == "" {
		isNew := agent.Status.Deployment == nil
		if isNew && waitsForDependencies(agent) {
			return agentMemory{}, hold(api.Waiting, "%s", store.message)
		}
		degraded.Status = metav1.ConditionTrue
		degraded.Reason = "MemoryStoreNotReady"
	}
	return agentMemory{env: memoryVariables(agent, "remote", store), conditions: []metav1.Condition{degraded}}, nil
}

// linkStore holds an agent that asks to read more than its store allows.
func (o *operator) linkStore(ctx context.Context, agent *api.Agent) (storeLink, error) {
	name := agent.Spec.Config.Memory.MemoryStore
	var store api.MemoryStore
	err := o.read(ctx, agent.Namespace, name, &store)
	if apierrors.IsNotFound(err) {
		return storeLink{message: "MemoryStore " + name + " not found"}, nil
	}
	if err != nil {
		return storeLink{}, err
	}

	asked := agent.Spec.Config.Memory.MaxReadScope
	allowed := store.Spec.MaxReadScope
	if slices.Index(readScopes, asked) > slices.Index(readScopes, allowed) {
		message := fmt.Sprintf("config.memory.maxReadScope %q exceeds MemoryStore %q maxReadScope %q", asked, name, allowed)
		return storeLink{}, holdError{phase: api.Failed, reason: "InvalidMemoryReadScope", message: message}
	}
	if !store.Status.Ready {
		return storeLink{maxReadScope: allowed, message: "MemoryStore " + name + " is not ready"}, nil
	}
	return storeLink{endpoint: store.Status.Endpoint, maxReadScope: allowed, message: "MemoryStore " + name + " is ready"}, nil
}

func memoryVariables(agent *api.Agent, memoryType string, store storeLink) environment {
	memory := agent.Spec.Config.Memory
	var env environment
	env.set("MEMORY_ENABLED", optional(memory.Enabled))
	env.set("MEMORY_TYPE", memoryType)
	env.set("MEMORY_STORE_ENDPOINT", store.endpoint)
	env.set("MEMORY_MAX_READ_SCOPE", cmp.Or(memory.MaxReadScope, store.maxReadScope, "session"))
	env.set("MEMORY_TOOLS", memory.Tools)
	env.set("MEMORY_FAILURE_MODE", memory.FailureMode)
	env.set("MEMORY_SHORT_TERM_TOKEN_BUDGET", optional(memory.ClientParams.TokenBudget))
	env.set("MEMORY_ROLLING_SUMMARY", optional(memory.ClientParams.RollingSummary))
	env.set("AGENT_IDENTITY", identity("agent", agent))
	return env
}
