package operator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

var readScopes = []string{"session", "agent", "user"}

// setMemory gives an agent its own memory or a store. Without its store it falls back to its own, unless it is new and waits.
// The scope "user" is allowed, as by a KAOS that authenticates users: the sandbox takes x-principal on trust.
func (o *operator) setMemory(ctx context.Context, agent *api.Agent, env *environment, p *plan) error {
	memory := agent.Spec.Config.Memory
	if memory == nil {
		return nil
	}
	var store api.MemoryStore
	kind, endpoint := "local", ""
	p.conditions = []metav1.Condition{{Type: "MemoryDegraded", Status: metav1.ConditionFalse, Reason: "MemoryHealthy", Message: "Memory is healthy"}}
	if name, health := memory.MemoryStore, &p.conditions[0]; name != "" {
		err := o.read(ctx, agent.Namespace, name, &store)
		kind, p.linked["memorystore"], health.Message = "remote", name, "MemoryStore "+name+" is not ready"
		switch {
		case client.IgnoreNotFound(err) != nil:
			return err
		case err != nil:
			health.Message = "MemoryStore " + name + " not found"
		case slices.Index(readScopes, memory.MaxReadScope) > slices.Index(readScopes, store.Spec.MaxReadScope):
			message := fmt.Sprintf("config.memory.maxReadScope %q exceeds MemoryStore %q maxReadScope %q", memory.MaxReadScope, name, store.Spec.MaxReadScope)
			return holdError{phase: api.Failed, reason: "InvalidMemoryReadScope", message: message}
		case store.Status.Ready:
			endpoint, health.Message = store.Status.Endpoint, "MemoryStore "+name+" is ready"
		}
		if endpoint == "" && agent.Status.Deployment == nil && ptr.Deref(agent.Spec.WaitForDependencies, true) {
			return hold(api.Waiting, "%s", health.Message)
		} else if endpoint == "" {
			health.Status, health.Reason = metav1.ConditionTrue, "MemoryStoreNotReady"
		}
	}
	env.set("MEMORY_ENABLED", optional(memory.Enabled))
	env.set("MEMORY_TYPE", kind)
	env.set("MEMORY_STORE_ENDPOINT", endpoint)
	env.set("MEMORY_MAX_READ_SCOPE", cmp.Or(memory.MaxReadScope, store.Spec.MaxReadScope, "session"))
	env.set("MEMORY_TOOLS", memory.Tools)
	env.set("MEMORY_FAILURE_MODE", memory.FailureMode)
	env.set("MEMORY_SHORT_TERM_TOKEN_BUDGET", optional(memory.ClientParams.TokenBudget))
	env.set("MEMORY_ROLLING_SUMMARY", optional(memory.ClientParams.RollingSummary))
	env.set("AGENT_IDENTITY", identity("agent", agent))
	return nil
}
