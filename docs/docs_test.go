package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var (
	repository  = os.DirFS("..")
	fence       = regexp.MustCompile("(?ms)^```.*?^```")
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	link        = regexp.MustCompile(`\]\(([^):]+)\)`)
	mention     = regexp.MustCompile(`\bdocs/[\w-]+\.md(#[\w-]+)?`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// exists reports whether the repository has a file, and the heading that GitHub gives the anchor after its "#".
func exists(t *testing.T, target string) bool {
	t.Helper()
	file, anchor, hasAnchor := strings.Cut(target, "#")
	if _, err := fs.Stat(repository, file); err != nil {
		return false
	}
	if !hasAnchor {
		return true
	}
	headings := heading.FindAllStringSubmatch(fence.ReplaceAllString(read(t, file), ""), -1)
	return slices.ContainsFunc(headings, func(found []string) bool {
		words := punctuation.ReplaceAllString(strings.ToLower(found[1]), "")
		return strings.ReplaceAll(words, " ", "-") == anchor
	})
}

func pages() []string {
	found, _ := fs.Glob(repository, "docs/*.md") // a valid pattern
	return found
}

func TestEveryLinkLeadsToAFileAndAHeading(t *testing.T) {
	var good, broken []string
	for _, page := range append(pages(), "README.md", "CHANGELOG.md") {
		for _, found := range link.FindAllStringSubmatch(fence.ReplaceAllString(read(t, page), ""), -1) {
			target := path.Join(path.Dir(page), found[1])
			if strings.HasPrefix(found[1], "#") {
				target = page + found[1]
			}
			if exists(t, target) {
				good = append(good, target)
			} else {
				broken = append(broken, page+": "+found[1])
			}
		}
	}
	g := NewWithT(t)
	g.Expect(broken).To(BeEmpty())
	g.Expect(good).To(ContainElement(ContainSubstring("#")))
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	g := NewWithT(t)
	g.Expect(mention.FindAllString(read(t, "README.md"), -1)).To(ContainElements(pages()))
}

func TestTheCodeNamesOnlyPagesThatExist(t *testing.T) {
	g := NewWithT(t)
	var named []string
	for _, top := range []string{".github", ".golangci.yaml", "acceptance", "action.yml", "examples", "hack", "integration", "internal", "manifests", "support"} {
		g.Expect(fs.WalkDir(repository, top, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			for _, target := range mention.FindAllString(read(t, file), -1) {
				named = append(named, target)
				g.Expect(exists(t, target)).To(BeTrue(), "%s names %s", file, target)
			}
			return nil
		})).To(Succeed())
	}
	g.Expect(named).To(ContainElement("docs/settings.md"))
}
