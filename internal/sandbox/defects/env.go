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
		Name: "context-limit-ignored", Effect: "an agent replays more history than it is told to",
		About: "replays exactly MEMORY_CONTEXT_LIMIT", env: drop("MEMORY_CONTEXT_LIMIT"),
	},
	{
		Name: "string-mode-ignored", Effect: "an agent in string mode sends native tools",
		About: "In string mode, an Agent offers no tools", env: drop("TOOL_CALL_MODE"),
	},
	{
		Name: "system-prompt-dropped", Effect: "systemPrompt does not reach the agent",
		About: "sends the prompt before the instructions, on a session's first", env: drop("AGENT_SYSTEM_PROMPT"),
	},
	{
		Name: "telemetry-off", Effect: "an agent exports nothing",
		About: "makes one trace", env: drop("OTEL_EXPORTER_OTLP_ENDPOINT"),
	},
	{
		Name: "store-off-its-volume", Effect: "a MemoryStore keeps its data in its pod",
		About: "on its own volume recalls facts and turns after", env: func(env map[string]string) bool {
			_, isStore := env["KAOS_MEMORY_LOCAL_PATH"]
			if isStore {
				env["KAOS_MEMORY_LOCAL_PATH"] = env["HOME"]
			}
			return isStore
		},
	},
	{
		Name: "custom-agent-without-tools", Effect: "a custom agent gets no MCP servers",
		About: "A custom agent lists its own tools in its card", env: func(env map[string]string) bool { return env["SITE"] != "" && drop("MCP_SERVERS")(env) },
	},
	{
		Name: "code-mode-renames-server", Effect: "code mode serves a server's tools under another name",
		About: "runs code that calls a tool", env: replace("MCP_SERVERS_CONFIG", `"up"`, `"down"`),
	},
	{
		Name: "cli-session-lost", Effect: "the agent that the CLI calls keeps no session",
		About: "The kaos CLI chats with an agent", env: onAgents("MEMORY_MAX_SESSION_EVENTS", "1"),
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
