package proxy

import (
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// rules say which requests a provider refuses, so that the scripted model can refuse them too.
type rules struct {
	Provider  string `json:"provider"`
	ToolName  string `json:"toolName"`
	MostTools int    `json:"mostTools"`
}

const (
	openAIToolName  = `[a-zA-Z0-9_-]{1,64}`
	openAIMostTools = 128
)

// providerRules goes by LiteLLM's names.
var providerRules = map[string]rules{
	"openai": {"OpenAI", openAIToolName, openAIMostTools},
	"azure":  {"Azure OpenAI", openAIToolName, openAIMostTools},
}

// openAIModel matches the names that LiteLLM sends to OpenAI with no prefix.
var openAIModel = regexp.MustCompile(`^(gpt-\d|chatgpt-|o\d(-|$))`)

// rulesByAgent reads the manifests as they were written, since the copy's ModelAPIs are replaced.
func rulesByAgent(objects *manifest.Set) map[string]rules {
	byAgent := map[string]rules{}
	for _, agent := range objects.All(cluster.Agent) {
		api := objects.Find(cluster.ModelAPI, agent.Text("spec", "modelAPI"))
		if found, has := providerRules[providerOf(api, agent.Text("spec", "model"))]; has {
			byAgent[agent.GetName()] = found
		}
	}
	return byAgent
}

func providerOf(api manifest.Object, model string) string {
	if api.Text("spec", "mode") == "Hosted" {
		return "ollama"
	}
	if provider := api.Text("spec", "proxyConfig", "provider"); provider != "" {
		return provider
	}
	if prefix, _, has := strings.Cut(model, "/"); has {
		return prefix
	}
	if openAIModel.MatchString(model) {
		return "openai"
	}
	return ""
}
