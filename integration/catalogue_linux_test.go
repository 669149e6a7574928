package integration

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"

	. "github.com/onsi/gomega"
)

type listedSpec struct {
	Text   string
	Labels []string
}

func (u user) list(flags ...string) []listedSpec {
	var listed struct{ Specs []listedSpec }
	u.Expect(json.Unmarshal([]byte(u.suite(append([]string{"list", "--json"}, flags...)...).succeeds()), &listed)).To(Succeed())
	return listed.Specs
}

func allSpecs(t *testing.T) (u user, specs []listedSpec, texts []string) {
	u = newUser(t)
	specs = u.list("--label-filter=slow || pinned || !slow")
	for _, spec := range specs {
		texts = append(texts, spec.Text)
	}
	u.Expect(len(specs)).To(BeNumerically(">=", 90))
	return u, specs, texts
}

func TestEverySpecIsInExactlyOneShardAndHasATextOfItsOwn(t *testing.T) {
	u, specs, texts := allSpecs(t)
	for _, spec := range specs {
		shards := slices.DeleteFunc(spec.Labels, func(label string) bool { return !slices.Contains(report.Shards, label) })
		u.Expect(shards).To(HaveLen(1), spec.Text)
	}
	u.Expect(slices.Compact(slices.Sorted(slices.Values(texts)))).To(HaveLen(len(specs)))
}

func TestShardsSplitTheSpecsWithoutGapOrOverlap(t *testing.T) {
	u := newUser(t)
	joined := slices.Concat(u.list("--shard=1/3"), u.list("--shard", "2/3"), u.list("--shard=3/3"))
	slices.SortFunc(joined, func(a, b listedSpec) int { return strings.Compare(a.Text, b.Text) })
	u.Expect(joined).To(Equal(u.list()))
}

func TestDefectsKnownFailuresAndTheManualNameRealSpecs(t *testing.T) {
	u, _, texts := allSpecs(t)
	for _, defect := range sandbox.Defects() {
		u.Expect(texts).To(ContainElement(MatchRegexp(defect.About)), defect.Name)
	}
	list, _, err := known.Load("")
	u.Expect(err).NotTo(HaveOccurred())
	for _, entry := range list {
		u.Expect(slices.Contains(texts, entry.Spec)).To(BeTrue(), entry.Position)
	}
	for _, page := range []string{"testing-kaos.md", "kaos-faults.md"} {
		text, _ := os.ReadFile("../docs/" + page)
		quoted := regexp.MustCompile(`“(.+?)”`).FindAllStringSubmatch(string(text), -1)
		u.Expect(quoted).NotTo(BeEmpty(), page)
		for _, quote := range quoted {
			u.Expect(strings.Contains(strings.Join(texts, "\n"), quote[1])).To(BeTrue(), "%s: %s", page, quote[1])
		}
	}
}

func TestTheManualCountsTheSpecsThatNoRealOperatorHasPassed(t *testing.T) {
	u := newUser(t)
	page, _ := os.ReadFile("../docs/support.md")
	u.Expect(string(page)).To(ContainSubstring("**%d specs**", len(u.list("--label-filter=unconfirmed || unconfirmed && pinned"))))
}
