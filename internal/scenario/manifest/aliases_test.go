package manifest

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

func TestAliasesAreCountedBeforeAnyProgramWritesThemOut(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	swollen := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, a: &a " + strings.Repeat("x", 1<<16) + ", b: [" + strings.Repeat("*a, ", 200) + "]}"
	for name, content := range map[string]string{
		"plain.yaml":                 swollen,
		"overlay/kustomization.yaml": "resources: [a.yaml]",
		"overlay/a.yaml":             swollen,
		"chart/Chart.yaml":           "{apiVersion: v2, name: a, version: 1.0.0}",
		"chart/values.yaml":          swollen,
	} {
		g.Expect(textfile.Write(name, []byte(content))).To(Succeed())
	}
	var reader Reader
	refused := MatchError(ContainSubstring("with its aliases written out"))
	g.Expect(reader.Path("plain.yaml")).Error().To(refused)
	g.Expect(reader.Path("overlay")).Error().To(refused)
	g.Expect(reader.Chart(Chart{Chart: "chart"})).Error().To(refused)
}
