package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"

	. "github.com/onsi/gomega"
)

func TestTheOperatorIsInstalledOnlyWhereThereIsNone(t *testing.T) {
	takesLong(t)
	t.Parallel()
	u := newUser(t)
	u.Expect(os.CopyFS(u.path("chart"), os.DirFS("testdata/chart"))).To(Succeed())
	u.Expect(os.CopyFS(u.path("chart/crds"), os.DirFS("../internal/sandbox/operator/crds"))).To(Succeed())
	imageMap := fmt.Sprintf(`images: [{match: %s, command: [%q, stand-in], env: {KUBECONFIG: "$(KUBECONFIG)"}}]`,
		sandbox.StandInImage, filepath.Join(unpacked, "kaos-acceptance"))
	u = u.with(u.with("E2E_IMAGE_MAP=" + u.write("map.yaml", imageMap)).sandboxUp("--no-operator")...)
	defer func() { u.Expect(u.suite("sandbox", "down").succeeds()).To(HavePrefix("The sandbox is down")) }()
	releases := func() string { return u.shell("kubectl get secrets -A -l owner=helm -o name") }
	external := u.with("OPERATOR_MANAGED_EXTERNALLY=1", "E2E_CHART=chart")
	impatient := external.with("E2E_TIMEOUT_SCALE=0.3")

	external.refused("CRD not found: agents")

	u = u.with("E2E_CHART=chart")
	u.Expect(u.faulty("--focus=surroundings.*the chart").succeeds()).To(ContainSubstring("Installing the operator"))
	u.Expect(u.result().Components).To(ContainElement(sandbox.StandIn))
	u.Expect(releases()).To(BeEmpty())
	impatient.refused("the operator does not answer")

	// What a run keeps still needs an operator, so this release stays. To later runs it is somebody else's.
	values := u.write("values.yaml", "gatewayAPI: {gatewayName: from-values}")
	u.Expect(u.with("HELM_VALUES_FILE="+values, "E2E_KEEP=1").faulty("--focus=unmapped image").fails()).To(ContainSubstring("The operator stays"))
	u.Expect(u.shell("kubectl get gateways -A -o name")).To(HaveSuffix("/from-values"))
	u.Expect(u.path(u.spec("unmapped image").Failure.Evidence + "/operator.log")).To(BeARegularFile())
	u.suite("sweep").succeeds()
	external.suite(oneQuickSpec).succeeds()
	u.Expect(u.suite(oneQuickSpec).succeeds()).NotTo(ContainSubstring("Installing the operator"))
	u.Expect(releases()).To(Equal("secret/sh.helm.release.v1.kaos.v1"))
	u.with("HELM_VALUES_FILE=" + u.write("other.yaml", "gatewayAPI: {gatewayName: other}")).refused("not from this E2E_CHART or HELM_VALUES_FILE")

	u.shell(`kubectl -n kaos-system get gateway from-values -o json | sed 's/"traefik"/"nobodys"/' >gateway.json; kubectl delete -f gateway.json`)
	impatient.refused("there is no Gateway kaos-system/from-values")
	u.shell("kubectl create -f gateway.json")
	impatient.refused("the Gateway kaos-system/from-values is not Programmed")
}
