package defects

import (
	"maps"
	"slices"
	"strings"
)

var envDefects = []Defect{
	{
		Name: "wrong-tenant-credential", Effect: "a proxy is given tenant B's key instead of tenant A's",
		About: "tenant contract", env: replace("PROXY_API_KEY", "tenant-a", "tenant-b"),
	},
	{
		Name: "missing-storage-write", Effect: "agents store nothing",
		About: "storage contract", env: onAgents("MEMORY_ENABLED", "false"),
	},
	{
		Name: "step-limit-dropped", Effect: "reasoningLoopMaxSteps does not reach the agent",
		About: "step limit", env: drop("AGENTIC_LOOP_MAX_STEPS"),
	},
	{
		Name: "instructions-dropped", Effect: "instructions do not reach the agent",
		About: "sends the model its instructions", env: drop("AGENT_INSTRUCTIONS"),
	},
	{
		Name: "wrong-model-name", Effect: "agents ask for another model",
		About: "asks for its model by name", env: onAgents("MODEL_NAME", "spare"),
	},
	{
		Name: "memory-off-ignored", Effect: "an agent keeps history although its memory is off",
		About: "memory is off", env: drop("MEMORY_ENABLED"),
	},
	{
		Name: "interval-ignored", Effect: "a startup goal runs without a pause",
		About: "runs at its interval", env: drop("AUTONOMOUS_INTERVAL_SECONDS"),
	},
	{
		Name: "iteration-limit-ignored", Effect: "an iteration may overrun maxIterRuntimeSeconds",
		About: "maxIterRuntimeSeconds ends", env: drop("AUTONOMOUS_MAX_ITER_RUNTIME_SECONDS"),
	},
	{
		Name: "wrong-worker", Effect: "each peer's name leads to the next peer",
		About: "delegation", env: rotatePeers,
	},
}

func drop(name string) func(map[string]string) bool {
	return func(env map[string]string) bool {
		_, present := env[name]
		delete(env, name)
		return present
	}
}

func replace(name, old, replacement string) func(map[string]string) bool {
	return func(env map[string]string) bool {
		if !strings.Contains(env[name], old) {
			return false
		}
		env[name] = strings.ReplaceAll(env[name], old, replacement)
		return true
	}
}

func onAgents(name, value string) func(map[string]string) bool {
	return func(env map[string]string) bool {
		if env["AGENT_NAME"] == "" {
			return false
		}
		env[name] = value
		return true
	}
}

func rotatePeers(env map[string]string) bool {
	before := maps.Clone(env)
	peers := slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool { return !strings.HasSuffix(name, "_CARD_URL") })
	for i, name := range peers {
		env[name] = before[peers[(i+1)%len(peers)]]
	}
	return len(peers) > 1
}
