package job

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
)

func TestNoSecretOfTheManifestsIsPrinted(t *testing.T) {
	g := NewWithT(t)
	jobWith := func(keys string) *Job {
		j, err := jobOf(t, "{apiVersion: v1, kind: Secret, metadata: {name: mail}, stringData: {word: unprintable}}", keys, nil)
		g.Expect(err).NotTo(HaveOccurred())
		return j
	}
	inputOf := func(j *Job) ([]byte, error) {
		packed, _ := j.packed(places{})
		unzipped, err := gzip.NewReader(bytes.NewReader(packed))
		g.Expect(err).NotTo(HaveOccurred())
		return io.ReadAll(unzipped)
	}

	var out bytes.Buffer
	applied := jobWith("")
	g.Expect(applied.Print(&out)).To(And(MatchError(ContainSubstring(`the Secret "mail"`)), Satisfy(run.IsBadInput)))
	g.Expect(out.String()).To(BeEmpty())
	g.Expect(inputOf(applied)).To(ContainSubstring("unprintable"), "a Job that is sent needs it")

	skipped := jobWith("skip: [Secret/mail]\n")
	g.Expect(skipped.Print(&out)).To(Succeed())
	g.Expect(inputOf(skipped)).NotTo(ContainSubstring("unprintable"))
	g.Expect(run.List(skipped.Request)).Error().NotTo(HaveOccurred())
}

// jobOf gives a Job for the desk, with more objects, more keys in its scenario, and a file for each of some settings.
func jobOf(t *testing.T, objects, keys string, files map[string]string) (*Job, error) {
	g, dir := NewWithT(t), t.TempDir()
	file := filepath.Join(dir, "desk.scenario.yaml")
	g.Expect(textfile.Write(filepath.Join(dir, "app.yaml"), []byte(deskManifest+"---\n"+objects))).To(Succeed())
	g.Expect(textfile.Write(file, []byte("version: 1\nname: Desk\nmanifests: [app.yaml]\n"+deskCases+keys))).To(Succeed())
	paths := map[string]string{}
	for variable, content := range files {
		paths[variable] = filepath.Join(dir, variable)
		g.Expect(textfile.Write(paths[variable], []byte(content))).To(Succeed())
	}
	s, err := settings.From(func(variable string) string { return paths[variable] })
	g.Expect(err).NotTo(HaveOccurred())
	s.Cluster = true
	return New(run.Request{Settings: s, Source: scenario.Options{Paths: []string{file}, Repeat: 1, MinPass: 1}}, "suite:1", "1")
}

func clerkWith(container string) string {
	return "{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: clerk}, spec: {modelAPI: model, model: any, container: " + container + "}}\n"
}

func TestNoCredentialOutsideASecretIsPrinted(t *testing.T) {
	const variable = "{env: [{name: DB_PASSWORD, value: unprintable}]}"
	for _, c := range []struct{ objects, keys, overlay, place string }{
		{objects: clerkWith(variable), place: "DB_PASSWORD of Agent/clerk"},
		{objects: clerkWith(variable), keys: "skip: [Agent/clerk]\n", place: "DB_PASSWORD of Agent/clerk"},
		{objects: clerkWith("{env: [{name: DB, value: 'postgres://me:unprintable@db/all'}]}"), place: "DB of Agent/clerk"},
		{objects: clerkWith("{args: [--api-key, unprintable]}"), place: "--api-key of Agent/clerk"},
		{objects: "{apiVersion: v1, kind: ConfigMap, metadata: {name: mail}, data: {MAIL_TOKEN: unprintable}}", place: "MAIL_TOKEN of ConfigMap/mail"},
		{
			objects: `{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: paid},
			  spec: {mode: Proxy, proxyConfig: {models: [any], apiKey: {value: unprintable}}}}`,
			place: "apiKey of ModelAPI/paid",
		},
		{keys: "images: [{match: own, command: [sh], env: {API_KEY: unprintable}}]\n", place: "API_KEY of the image own"},
		{overlay: "overlays: [{kinds: [Agent], patch: {spec: {container: " + variable + "}}}]", place: "credential in DB_PASSWORD; "},
	} {
		g, files := NewWithT(t), map[string]string{}
		if c.overlay != "" {
			files["E2E_OVERLAY"] = c.overlay
		}
		j, err := jobOf(t, c.objects, c.keys, files)
		g.Expect(err).NotTo(HaveOccurred(), c.place)
		var out bytes.Buffer
		g.Expect(j.Print(&out)).To(And(MatchError(ContainSubstring(c.place)), MatchError(Not(ContainSubstring("unprintable"))), Satisfy(run.IsBadInput)))
		g.Expect(out.String()).To(BeEmpty())
	}
}

func TestWhatOnlyPointsAtACredentialIsPrinted(t *testing.T) {
	j, err := jobOf(t, clerkWith(`{env: [{name: API_TOKEN, valueFrom: {secretKeyRef: {name: mail, key: word}}},
	  {name: AUTHORIZATION, value: Bearer $(API_TOKEN)}, {name: DB, value: "postgres://me:$(API_TOKEN)@db/all"},
	  {name: MAX_TOKENS, value: "100000"}, {name: TOKEN_FILE, value: /run/token}, {name: PASSWORD, value: ""}]}`),
		"secrets: {mail: {word: {value: made-up}}}\n", nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(j.Print(io.Discard)).To(Succeed())
}

func TestAllThatTheSecretHoldsCountsTowardsItsSize(t *testing.T) {
	const share = 400 << 10
	noise := make([]byte, share) // which does not shrink when it is packed
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	large := "{apiVersion: v1, kind: ConfigMap, metadata: {name: large}, data: {noise: " + base64.StdEncoding.EncodeToString(noise) + "}}"
	comment := strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", share>>10)
	const fromTheShell = "secrets: {mail: {word: {env: LONG_WORD}}}\n"
	g, files := NewWithT(t), map[string]string{"E2E_KNOWN_FAILURES": comment + "failures: []"}

	j, err := jobOf(t, large, fromTheShell, files)
	g.Expect(err).NotTo(HaveOccurred(), "two shares fit")
	laidOut(t, j)

	j.variables["LONG_WORD"] = noise
	g.Expect(j.secretData(places{})).Error().To(MatchError(ContainSubstring("env-LONG_WORD 409600")))

	files["E2E_OVERLAY"] = comment + "overlays: []"
	g.Expect(jobOf(t, large, "", files)).Error().To(And(
		MatchError(MatchRegexp(`a Secret holds 1 MiB: known-failures \d+, overlay \d+, request.gz \d+`)), Satisfy(run.IsBadInput),
	))
}
