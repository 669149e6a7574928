package manifest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		NewWithT(t).Expect(textfile.Write(name, []byte(content))).To(Succeed())
	}
}

func parsed(g Gomega, text string) []Object {
	objects, err := Unpack("a.yaml", []byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	return objects
}

func job(name, annotations string) string {
	return fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {%s}}}\n", name, annotations)
}

func TestOnlyTheHooksOfAnInstallationAreInstalled(t *testing.T) {
	g := NewWithT(t)
	for annotations, installed := range map[string]bool{
		``:                          true,
		`helm.sh/hook: pre-install`: true,
		`helm.sh/hook: "pre-upgrade, Post-Install"`: true,
		`helm.sh/hook: "post-delete,pre-rollback"`:  false,
		`helm.sh/hook: pre-delete`:                  false,
		`helm.sh/hook: post-upgrade`:                false,
		`helm.sh/hook: test`:                        false,
		`argocd.argoproj.io/hook: PostSync`:         true,
		`argocd.argoproj.io/hook: SyncFail`:         false,
		`argocd.argoproj.io/hook: PostDelete`:       false,
	} {
		g.Expect(parsed(g, job("a", annotations))[0].IsInstalled()).To(Equal(installed), annotations)
	}
}

func TestHooksRunByPhaseAndWeightWhateverTheirOrder(t *testing.T) {
	jobs := parsed(NewWithT(t), job("a-seed", `helm.sh/hook: pre-install, helm.sh/hook-weight: "10"`)+
		job("b-migrate", `helm.sh/hook: pre-install, helm.sh/hook-weight: "9"`)+job("plain", "")+job("plainer", "")+
		job("announce", `helm.sh/hook: post-install`)+job("warm", `helm.sh/hook: post-install, helm.sh/hook-weight: "-1"`))
	property.Check(t, func(t *rapid.T) {
		NewWithT(t).Expect(Waves(rapid.Permutation(jobs).Draw(t, "jobs"))).To(Equal(
			[][]string{{"Job/b-migrate"}, {"Job/a-seed"}, {"Job/plain", "Job/plainer", "Job/warm"}, {"Job/announce"}}))
	})
}

func TestAControllersSecretsAreNamed(t *testing.T) {
	g := NewWithT(t)
	for rest, want := range map[string]string{
		"kind: ExternalSecret, spec: {target: {name: t}, data: [{secretKey: a}, {secretKey: b}]}": "[t] [a b]",
		"kind: ExternalSecret, spec: {dataFrom: [{extract: {key: all}}]}":                         "[own] []",
		"kind: SealedSecret, spec: {encryptedData: {a: AgB}}":                                     "[own] [a]",
		"kind: VaultStaticSecret, spec: {destination: {name: t}}":                                 "[t] []",
		"kind: SecretProviderClass, spec: {secretObjects: [{secretName: t, data: [{key: a}]}]}":   "[t] [a]",
		"kind: SecretProviderClass, spec: {provider: vault}":                                      "[] []",
		"kind: UnheardOfSecret": "[own] []",
		"kind: PushSecret":      "[] []",
		"kind: SecretStore":     "[] []",
	} {
		o := parsed(g, "{apiVersion: vendor.example/v1, metadata: {name: own}, "+rest+"}")[0]
		g.Expect(fmt.Sprint(o.MadeSecrets())).To(Equal(want), rest)
	}
}

func TestAPodNeedsTheSecretsThatAreNotOptional(t *testing.T) {
	g := NewWithT(t)
	pod := parsed(g, `
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  imagePullSecrets: [{name: registry}]
  containers:
    - env: [{valueFrom: {secretKeyRef: {name: one, key: k}}}, {valueFrom: {secretKeyRef: {name: spare, key: k, optional: true}}}]
      envFrom: [{secretRef: {name: all}}]
  volumes: [{secret: {secretName: file, items: [{key: pem}]}}, {projected: {sources: [{secret: {name: projected}}]}}]
`)[0]
	g.Expect(pod.SecretUses()).To(Equal([]SecretUse{{"one", "k"}, {"all", ""}, {"file", "pem"}, {"projected", ""}}))
}

func TestOnlyWhatWasGeneratedIsPassedOver(t *testing.T) {
	inFolder(t, map[string]string{
		"b/run.json": "", "b/report.html": "", "b/junit.xml": "", "b/b.scenario.yaml": "", "b/k8s/app.yaml": "",
		"b/evidence/r1/case-1/failure.txt": "", "b/evidence/r1/case-1/ns/agent-a/resource.yaml": "", "b/evidence/mine.scenario.yaml": "",
		"c/pyvenv.cfg": "", "c/lib/package.yaml": "", "c/c.scenario.yaml": "", "d/run.json": "",
	})
	g := NewWithT(t)
	ofB := []string{"b/b.scenario.yaml", "b/evidence/mine.scenario.yaml", "b/k8s/app.yaml"}
	g.Expect(FilesUnder("b")).To(Equal(ofB))
	g.Expect(FilesUnder(".")).To(Equal(append(ofB, "c/c.scenario.yaml", "d/run.json")))
}

func TestAKustomizationMayHaveFilesOutsideItsFolder(t *testing.T) {
	inFolder(t, map[string]string{"prod/kustomization.yaml": "{namePrefix: prod-, resources: [../all/job.yaml]}", "all/job.yaml": job("a", "")})
	g := NewWithT(t)
	var reader Reader
	g.Expect(reader.Path("prod")).To(ConsistOf(HaveField("Key()", "Job/prod-a")))
	g.Expect(reader.Read).To(ContainElement(HaveSuffix("all/job.yaml")))
}

func TestAKustomizationsPluginIsRefusedWithAWayOut(t *testing.T) {
	inFolder(t, map[string]string{"kustomization.yaml": "generators: [g.yaml]", "g.yaml": "{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: g}}"})
	NewWithT(t).Expect(new(Reader).Path(".")).Error().To(MatchError(ContainSubstring("build the kustomization yourself")))
}

func TestAChartSeesAClusterWithKAOS(t *testing.T) {
	if testing.Short() {
		t.Skip("it downloads Helm")
	}
	template := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: seen}\ndata:\n  all: {{ .Capabilities.KubeVersion.Version }}"
	for _, api := range []string{"kaos.tools/v1alpha1", "kaos.tools/v1alpha1/Agent", "policy/v1/PodDisruptionBudget", "own.example/v1"} {
		template += fmt.Sprintf(" {{ .Capabilities.APIVersions.Has %q }}", api)
	}
	inFolder(t, map[string]string{
		"charts/app/Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "charts/app/values.yaml": "{}", "charts/app/templates/a.yaml": template,
		"kustomization.yaml": "helmCharts: [{name: app, releaseName: r, apiVersions: [own.example/v1]}]",
	})
	g := NewWithT(t)
	seen := func(objects []Object, err error) string {
		g.Expect(objects, err).To(HaveLen(1))
		return strings.TrimPrefix(objects[0].Text("data", "all"), "v")
	}
	var reader Reader
	g.Expect(seen(reader.Path("."))).To(Equal(tools.KubernetesVersion() + " true true true true"))
	folder, _ := os.Getwd()
	g.Expect(reader.Read).To(ContainElement(folder + "/charts/app"))
	g.Expect(seen(reader.Chart(Chart{Chart: "charts/app"}))).To(Equal(tools.KubernetesVersion() + " true true true false"))
	older := Chart{Chart: "charts/app", KubeVersion: "1.29.1", APIVersions: []string{"own.example/v1"}}
	g.Expect(seen(reader.Chart(older))).To(Equal("1.29.1 true true true true"))
}
