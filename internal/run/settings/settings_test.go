package settings

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func load(t *testing.T, variables ...string) (Settings, error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); regexp.MustCompile(`^(E2E_|GATEWAY_URL|OPERATOR_|HELM_VALUES)`).MatchString(name) {
			t.Setenv(name, "")
		}
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return Load()
}

func TestOnlyKAOSsThreeVariablesSelectACluster(t *testing.T) {
	for variables, cluster := range map[string]bool{
		"": false, "KUBECONFIG=/some/config": false, "OPERATOR_MANAGED_EXTERNALLY=0": false, "E2E_TARGET=sandbox GATEWAY_URL=http://gw": false,
		"GATEWAY_URL=http://gw": true, "OPERATOR_MANAGED_EXTERNALLY=1": true, "HELM_VALUES_FILE=go.mod": true, "E2E_TARGET=cluster": true,
		"HELM_VALUES_FILE=go.mod E2E_CHART=docs": true, "HELM_VALUES_FILE=go.mod E2E_CHART=docs E2E_OPERATOR=example.test/operator:1": false,
	} {
		NewWithT(t).Expect(load(t, strings.Fields(variables)...)).To(HaveField("Cluster", cluster), variables)
	}
}

func TestRelativePathsStartAtTheCheckoutsRoot(t *testing.T) {
	root, _ := filepath.Abs("../../..")
	NewWithT(t).Expect(load(t, "E2E_CHART=docs", "E2E_AGENT_PACKAGE=pydantic-ai-server==0.4.7")).To(And(
		HaveField("Chart", filepath.Join(root, "docs")), HaveField("Artifacts", filepath.Join(root, "artifacts")),
		HaveField("AgentPackage", "pydantic-ai-server==0.4.7"),
	))
}

func TestEveryBadVariableIsNamedAtOnce(t *testing.T) {
	bad := []string{
		"E2E_TARGET=kind", "GATEWAY_URL=https://me:hunter2@gw", "E2E_KEEP=perhaps", "E2E_TIMEOUT_SCALE=NaN", "E2E_NAMESPACE=My_Team",
		"HELM_VALUES_FILE=absent.yaml", "E2E_EXAMPLES=go.mod", "E2E_CHART=./absent", "E2E_REQUIRE=a2a,wings", "E2E_VERSIONS=agent=latest",
	}
	_, err := load(t, bad...)
	for _, variable := range bad {
		name, _, _ := strings.Cut(variable, "=")
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(name+": "), Not(ContainSubstring("hunter2")))))
	}
}

func TestAMisspeltVariableIsNoticed(t *testing.T) {
	NewWithT(t).Expect(load(t, "E2E_NAMESAPCE=team", "E2E_KEEP=1", "E2E_CACHE=tools")).To(And(
		HaveField("Unknown", []string{"E2E_NAMESAPCE"}), HaveField("Given", map[string]string{"E2E_KEEP": "1"}),
	))
}

func TestTheManualHasEverySettingAndNoOther(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/settings.md")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	var documented, defined []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| `--([\\w-]+)` \\|").FindAllStringSubmatch(string(manual), -1) {
		documented = append(documented, row[1]+" "+row[2])
	}
	for _, setting := range All {
		defined = append(defined, setting.Variable+" "+setting.Flag())
	}
	NewWithT(t).Expect(documented).To(ConsistOf(defined))
}
