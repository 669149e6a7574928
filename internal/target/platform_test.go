package target

import (
	"testing"

	. "github.com/onsi/gomega"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
)

func TestAPlatformRefusesTheSettingsThatItCannotObey(t *testing.T) {
	g, chosen := NewWithT(t), settings.Settings{AgentPackage: "pydantic-ai-server==0.4.7"}
	describe := func(running *sandbox.Description) error {
		target := &Target{settings: chosen, Info: Info{Sandbox: running, Missing: capability.Missing{}}}
		return target.Platform().Describe(target)
	}
	g.Expect(describe(nil)).To(MatchError(ContainSubstring("only the sandbox obeys [E2E_AGENT_PACKAGE]")))
	g.Expect(describe(&sandbox.Description{})).To(MatchError(ContainSubstring("was started with none")))
	g.Expect(describe(&sandbox.Description{Settings: SandboxOptions(chosen, nil).Fingerprints()})).To(Succeed())
}

func TestOnlyASandboxInjectsDefects(t *testing.T) {
	_, onCluster := Info{}.Platform().(Injector)
	_, onSandbox := Info{Sandbox: &sandbox.Description{}}.Platform().(Injector)
	NewWithT(t).Expect([]bool{onCluster, onSandbox}).To(Equal([]bool{false, true}))
}

func TestEnvoyGatewayEnforcesTimeoutsWithoutSayingSo(t *testing.T) {
	for controller, want := range map[gatewayv1.GatewayController]bool{"gateway.envoyproxy.io/gatewayclass-controller": true, "traefik.io/gateway-controller": false} {
		NewWithT(t).Expect(enforcesTimeouts(gatewayv1.GatewayClass{Spec: gatewayv1.GatewayClassSpec{ControllerName: controller}})).To(Equal(want))
	}
}

func TestAMacRefusesTheOperatorsImage(t *testing.T) {
	g := NewWithT(t)
	g.Expect(checkOperatorRunsOn("darwin", settings.Settings{KAOS: "0.8.4"})).To(MatchError(ContainSubstring("name that in --operator")))
	g.Expect(checkOperatorRunsOn("darwin", settings.Settings{KAOS: "0.8.4", Operator: "/built/manager"})).To(Succeed())
	g.Expect(checkOperatorRunsOn("linux", settings.Settings{KAOS: "0.8.4"})).To(Succeed())
}
