package integration

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/support/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"

	. "github.com/onsi/gomega"
)

func allSpecs(t *testing.T) (u user, specs types.SpecReports, texts []string) {
	u = newUser(t)
	u.suite("--procs=1", "--dry-run", "--output-dir=.", "--json-report=specs.json").succeeds()
	var reports []types.Report
	text, err := os.ReadFile(u.path("specs.json"))
	u.Expect(errors.Join(err, json.Unmarshal(text, &reports))).To(Succeed())
	specs = reports[0].SpecReports.WithLeafNodeType(types.NodeTypeIt)
	for _, spec := range specs {
		texts = append(texts, spec.FullText())
	}
	u.Expect(len(specs)).To(BeNumerically(">=", 90))
	return u, specs, texts
}

func TestEverySpecIsInExactlyOneShardAndHasATextOfItsOwn(t *testing.T) {
	u, specs, texts := allSpecs(t)
	for _, spec := range specs {
		shards := slices.DeleteFunc(spec.Labels(), func(label string) bool { return !slices.Contains(report.Shards, label) })
		u.Expect(shards).To(HaveLen(1), spec.FullText())
	}
	u.Expect(slices.Compact(slices.Sorted(slices.Values(texts)))).To(HaveLen(len(specs)))
}

func TestDefectsKnownFailuresAndTheManualNameRealSpecs(t *testing.T) {
	u, _, texts := allSpecs(t)
	for _, defect := range sandbox.Defects() {
		u.Expect(texts).To(ContainElement(MatchRegexp(defect.About)), defect.Name)
	}
	list, err := known.Load("")
	u.Expect(err).NotTo(HaveOccurred())
	for _, entry := range list {
		u.Expect(slices.Contains(texts, entry.Spec)).To(BeTrue(), entry.Position)
	}
	for _, page := range []string{"moving-from-pytest.md", "kaos-faults.md"} {
		text, _ := os.ReadFile("../docs/" + page)
		quoted := regexp.MustCompile(`“(.+?)”`).FindAllStringSubmatch(string(text), -1)
		u.Expect(quoted).NotTo(BeEmpty(), page)
		for _, quote := range quoted {
			u.Expect(strings.Contains(strings.Join(texts, "\n"), quote[1])).To(BeTrue(), "%s: %s", page, quote[1])
		}
	}
}
