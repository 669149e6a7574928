package scenario

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
)

func TestAScenarioNeverFallsToNoIsolation(t *testing.T) {
	g := NewWithT(t)
	fallen := &sandbox.Description{Isolation: settings.NoIsolation, Weaker: "no Landlock"}
	g.Expect(checkIsolation(fallen, "")).To(HaveField("Observed", "no Landlock"))
	g.Expect(checkIsolation(&sandbox.Description{}, "")).To(MatchError(ContainSubstring("an earlier release")))

	g.Expect(checkIsolation(fallen, settings.NoIsolation)).To(Succeed())
	g.Expect(checkIsolation(&sandbox.Description{Isolation: settings.NoIsolation}, "")).To(Succeed(), "sandbox up asked for it")
	g.Expect(checkIsolation(&sandbox.Description{Isolation: settings.Processes, Weaker: "no namespaces"}, "")).To(Succeed())
}

func TestALoopbackHostNeedsAPort(t *testing.T) {
	g := NewWithT(t)
	g.Expect(CheckHosts([]string{"api.example", "api.example:443", "127.0.0.1:8080", "localhost:1", "[::1]:80"})).To(Succeed())
	for _, host := range []string{"127.0.0.1", "127.0.0.77", "LOCALHOST", "[::1]", "api.example:0", "api.example:65536", "https://api.example"} {
		g.Expect(CheckHosts([]string{host})).To(MatchError(ContainSubstring(host)))
	}
}
