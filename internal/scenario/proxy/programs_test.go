package proxy

import (
	"encoding/hex"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// noise gives a text that compresses to no less than half.
func noise(length int) format.Body {
	data := make([]byte, length/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return format.Body(hex.EncodeToString(data))
}

func TestNoVariableOrArgumentPassesTheLimitOfLinux(t *testing.T) {
	g := NewWithT(t)
	entries := fields{"lookup": []format.Entry{{Returns: noise(600 << 10)}}}
	for _, server := range []manifest.Object{pythonServer("crm", entries, "stub", "entries"), proxyServer(fields{}, entries)} {
		container := server.Containers()[0]
		g.Expect(len(container["env"].([]any))).To(BeNumerically(">", 3))
		for _, item := range append(container["env"].([]any), container["args"].([]any)...) {
			g.Expect(len(format.JSON(item))).To(BeNumerically("<", 128<<10))
		}
	}
}

func TestEntriesThatNoPodCouldBeGivenAreRefused(t *testing.T) {
	stubbing := func(length int) *format.Scenario {
		s := &format.Scenario{Stubs: map[string]map[string]format.List[format.Entry]{"crm": {"lookup": {{Returns: noise(length)}}}}}
		s.Source.Root = &yaml.Node{}
		return s
	}
	NewWithT(t).Expect(CheckSizes(stubbing(900 << 10))).To(Succeed())
	NewWithT(t).Expect(CheckSizes(stubbing(2 << 20))).To(MatchError(ContainSubstring("shorten what they return")))
}

func TestAnAgentHasTheRulesOfItsProvider(t *testing.T) {
	for _, c := range []struct{ mode, provider, model, want string }{
		{"Proxy", "openai", "small", "OpenAI"},
		{"Proxy", "", "azure/team", "Azure OpenAI"},
		{"Proxy", "", "gpt-4o", "OpenAI"},
		{"Proxy", "hosted_vllm", "openai/gpt-oss", ""},
		{"Hosted", "", "gpt-4o", ""},
	} {
		var objects manifest.Set
		objects.Put(kaosObject(cluster.ModelAPI, "api", fields{"mode": c.mode, "proxyConfig": fields{"provider": c.provider}}))
		objects.Put(kaosObject(cluster.Agent, "desk", fields{"modelAPI": "api", "model": c.model}))
		NewWithT(t).Expect(rulesByAgent(&objects)["desk"].Provider).To(Equal(c.want), "%v", c)
	}
}
