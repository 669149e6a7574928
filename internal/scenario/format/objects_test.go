package format

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	sealedValue = `"ENC[AES256_GCM,data:eA==,iv:eQ==,tag:eg==,type:str]"`
	vaultServer = `{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: bank}, spec: {runtime: python-string, params: "def pay(): pass",
  container: {env: [{name: PIN, valueFrom: {secretKeyRef: {name: vault, key: pin}}}]}}}`
	givenPin = "secrets: {vault: {pin: {value: made-up-pin}}}"
)

// withObjects loads a scenario about a server that needs a Secret, with more keys and more objects.
func withObjects(t *testing.T, keys string, objects ...string) (*Scenario, error) {
	dir, text := t.TempDir(), vaultServer
	for _, object := range objects {
		text += "\n---\n" + object
	}
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "app.yaml"), []byte(text), 0o600)).To(Succeed())
	const rest = "\nversion: 1\nname: A\nmanifests: [app.yaml]\ncases: [{name: b, turns: [{call: {server: bank, tool: pay}}]}]"
	return Parse(filepath.Join(dir, "a.scenario.yaml"), []byte(keys+rest))
}

func TestAHookThatAnInstallationDoesNotRunIsLeftOutAndListed(t *testing.T) {
	g := NewWithT(t)
	s, err := withObjects(t, givenPin,
		"{apiVersion: batch/v1, kind: Job, metadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: c, annotations: {helm.sh/hook: pre-install}}, data: {of: hook}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {of: release}}")
	g.Expect(s.Objects.Objects, err).To(ConsistOf(HaveField("Key()", "MCPServer/bank"), HaveField("Key()", "ConfigMap/c")))
	g.Expect(s.Objects.Find("ConfigMap", "c").Text("data", "of")).To(Equal("release"))
	g.Expect(s.LeftOut).To(ContainElement("Job/wipe is not applied, since a first installation runs no pre-delete hook"))
}

func TestNoPodGetsACiphertext(t *testing.T) {
	g := NewWithT(t)
	generated := base64.StdEncoding.EncodeToString([]byte(sealedValue[1 : len(sealedValue)-1]))
	for _, values := range []string{"data: {pin: " + sealedValue + "}", "stringData: {pin: " + sealedValue + "}", "data: {pin: " + generated + "}"} {
		secret := "{apiVersion: v1, kind: Secret, metadata: {name: vault}, sops: {mac: " + sealedValue + "}, " + values + "}"
		_, err := withObjects(t, "", secret)
		g.Expect(err).To(MatchError(ContainSubstring(`which SOPS has encrypted; add secrets: {vault: {pin: {value: TEXT}}}`)))

		s, err := withObjects(t, givenPin, secret)
		g.Expect(err).NotTo(HaveOccurred())
		again, err := s.Packed.Load()
		g.Expect(JSON(again.Objects.Objects), err).NotTo(Or(ContainSubstring("ENC["), ContainSubstring(generated), ContainSubstring("sops")))
		g.Expect(again.LeftOut).To(ConsistOf("Secret/vault loses the values that SOPS has encrypted: pin"))
	}
}

func TestOtherEncryptedObjectsAreRefusedOrListed(t *testing.T) {
	g := NewWithT(t)
	config := "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {url: " + sealedValue + "}}"
	_, err := withObjects(t, givenPin, config)
	g.Expect(err).To(MatchError(ContainSubstring("add skip: [ConfigMap/c]")))
	_, err = withObjects(t, givenPin+"\nskip: [ConfigMap/c]", config)
	g.Expect(err).NotTo(HaveOccurred())

	nameless := "{apiVersion: " + sealedValue + ", kind: " + sealedValue + ", metadata: {name: " + sealedValue + "}, "
	s, err := withObjects(t, givenPin, nameless+"data: {}}")
	g.Expect(s.LeftOut, err).To(ConsistOf(ContainSubstring("SOPS has encrypted its name too")))
	_, err = withObjects(t, givenPin, nameless+"spec: {}}")
	g.Expect(err).To(MatchError(ContainSubstring("SOPS has encrypted the whole object")))
}

func TestAControllersSecretIsGivenOrMissedAtOnce(t *testing.T) {
	g := NewWithT(t)
	const maker = "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: from-store}, spec: {target: {name: vault}}}"
	const skip = "skip: [ExternalSecret/from-store]\n"

	_, err := withObjects(t, skip, maker)
	g.Expect(err).To(MatchError(ContainSubstring("only the skipped ExternalSecret/from-store makes; add secrets: {vault: {pin:")))
	_, err = withObjects(t, skip+"secrets: {vault: {pn: {value: made-up-pin}}}", maker)
	g.Expect(err).To(MatchError(ContainSubstring(`needs the key "pin"`)))
	_, err = withObjects(t, skip+"stubs: {bank: {pay: {returns: paid}}}", maker)
	g.Expect(err).NotTo(HaveOccurred(), "a stub needs no Secret")

	s, err := withObjects(t, givenPin, maker, "{apiVersion: external-secrets.io/v1alpha1, kind: PushSecret, metadata: {name: back}}")
	g.Expect(s.Objects.Objects, err).To(ConsistOf(HaveField("Key()", "MCPServer/bank")))
	g.Expect(s.LeftOut).To(ConsistOf(HavePrefix("ExternalSecret/from-store is not applied"), HavePrefix("PushSecret/back is not applied")))

	s, err = withObjects(t, "", maker)
	g.Expect(s.Objects.Names("ExternalSecret"), err).To(HaveLen(1), "a cluster may have its controller")
	g.Expect(s.Remarks).To(ConsistOf(ContainSubstring("only the controller of ExternalSecret/from-store makes")))
}
