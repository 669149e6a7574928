// Package kind has only the tests that hold GitHub's workflows to the scripts here, and to the suite.
package kind

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

type workflow struct {
	On struct {
		Call struct{ Inputs map[string]any } `yaml:"workflow_call"`
	}
	Jobs map[string]struct {
		Env      map[string]string
		Strategy struct{ Matrix map[string][]string }
	}
}

func read(g Gomega, name string) (w workflow) {
	text, err := os.ReadFile("../../.github/workflows/" + name)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yaml.Unmarshal(text, &w)).To(Succeed())
	return w
}

func TestTheReusableWorkflowHasAnInputForEachImage(t *testing.T) {
	g := NewWithT(t)
	w := read(g, "kind.yaml")
	script, _ := os.ReadFile("lib.sh")
	images := regexp.MustCompile(`\$\{(\w+_IMAGE):=`).FindAllStringSubmatch(string(script), -1)
	g.Expect(images).NotTo(BeEmpty())
	for _, found := range images {
		variable := found[1]
		input := strings.ToLower(strings.ReplaceAll(variable, "_", "-"))
		g.Expect(w.On.Call.Inputs).To(HaveKey(input))
		g.Expect(w.Jobs["shard"].Env).To(HaveKeyWithValue(variable, "${{ inputs."+input+" }}"))
	}
}

func TestBothMatricesAreTheThreeLabels(t *testing.T) {
	g := NewWithT(t)
	g.Expect(read(g, "kind.yaml").Jobs["shard"].Strategy.Matrix["shard"]).To(Equal(report.Shards))
	g.Expect(read(g, "ci.yaml").Jobs["acceptance"].Strategy.Matrix["shard"]).To(Equal(report.Shards))
}

func TestNoActionIsPinnedAtAReleaseForNode20(t *testing.T) {
	g := NewWithT(t)
	firstOnNode24 := map[string]int{"checkout": 5, "setup-go": 6, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
	for _, pattern := range []string{"action.yml", ".github/workflows/*", ".github/actions/*/*", "docs/*.md"} {
		files, _ := filepath.Glob("../../" + pattern)
		g.Expect(files).NotTo(BeEmpty(), pattern)
		for _, file := range files {
			text, _ := os.ReadFile(file)
			for _, pin := range regexp.MustCompile(`actions/([\w-]+)[\w/]*@v(\d+)`).FindAllStringSubmatch(string(text), -1) {
				g.Expect(strconv.Atoi(pin[2])).To(BeNumerically(">=", firstOnNode24[pin[1]]), "%s in %s", pin[0], file)
			}
		}
	}
}
