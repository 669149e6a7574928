package integration

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/docs"
)

// Nothing is published under the module's name, and a stranger could take it.
func TestTheModulesPathIsNoAddress(t *testing.T) {
	t.Parallel()
	const owner = "kaos-acceptance"
	const module = `github\.com/` + owner + "/" + owner
	address := regexp.MustCompile(`(?i)(\.com|\.io)[/:]` + owner + `\b|` + owner + `\.github\.io|(uses|repository): *` + owner + "/|" + owner + "/" + owner + "@")
	goPath := regexp.MustCompile(`(?m)^\s*(import )?([\w.]+ )?"` + module + `/[\w/-]+"|module ` + module + `"?$`)
	linted := regexp.MustCompile(`[ \[]` + module)
	unshipped := []string{".git", ".images", ".kind", ".sandbox", ".mypy_cache", ".ruff_cache", "artifacts", "bin", "dist"}

	var read, found []string
	root := os.DirFS("..")
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains(unshipped, path) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || path == ".git" || strings.HasSuffix(path, ".test") {
			return nil
		}
		content, err := fs.ReadFile(root, path)
		read = append(read, path)
		for i, line := range strings.Split(string(content), "\n") {
			rest := goPath.ReplaceAllString(line, "")
			if path == ".golangci.yaml" {
				rest = linted.ReplaceAllString(rest, "")
			}
			if address.MatchString(rest) {
				found = append(found, fmt.Sprintf("%s:%d: %s", path, i+1, line))
			}
		}
		return err
	})
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(read).To(ContainElements("README.md", "install.sh", "action.yml", ".github/workflows/release.yaml"))
	g.Expect(found).To(BeEmpty(), "write OWNER in an address, and give it no default")
}

func TestAnInstallWithNoAddressSaysWhatToSet(t *testing.T) {
	t.Parallel()
	root, _ := filepath.Abs("..")
	u := newUser(t, "VERSION=latest", "RELEASES_URL=", "ACTION_REPOSITORY=")
	u.Expect(u.start(root + "/install.sh").fails()).To(MatchRegexp(`^install: RELEASES_URL is not set; .*make build.*\n$`))
	u.Expect(u.start(root + "/hack/action/install.sh").fails()).To(MatchRegexp(`^install: .*used by its path.*set version: source, or releases-url\n$`))
}

func TestTheActionTakesTheReleasesOfItsOwnRepository(t *testing.T) {
	t.Parallel()
	github := http.NewServeMux()
	github.Handle("/team/copy/releases/latest", http.RedirectHandler("tag/vtest", http.StatusFound))
	github.Handle("/team/copy/releases/download/vtest/", http.StripPrefix("/team/copy/releases/download/vtest/", http.FileServer(http.Dir(home))))
	github.Handle("/team/bare/releases/latest", http.RedirectHandler("/team/bare/releases", http.StatusFound))
	for _, page := range []string{"/team/copy/releases/tag/vtest", "/team/bare/releases"} {
		github.HandleFunc(page, func(http.ResponseWriter, *http.Request) {})
	}
	server := httptest.NewServer(github)
	defer server.Close()

	install, _ := filepath.Abs("../hack/action/install.sh")
	u := newUser(t, "VERSION=latest", "RELEASES_URL=", "GITHUB_SERVER_URL="+server.URL, "GITHUB_JOB=gate", "no_proxy=127.0.0.1")
	u = u.with("RUNNER_TEMP="+u.dir, "GITHUB_PATH="+u.path("path"), "GITHUB_OUTPUT="+u.path("output"))
	u.Expect(u.with("ACTION_REPOSITORY=team/bare").start(install).fails()).To(MatchRegexp(`(?s)team/bare/releases has no release yet.*version: source`))
	u.Expect(u.with("ACTION_REPOSITORY=team/copy").start(install).succeeds()).To(HavePrefix("Installed kaos-acceptance test"))
}

func TestInitSavesTheSchemaThatItsFirstLineNames(t *testing.T) {
	t.Parallel()
	u := newUser(t, "PATH="+unpacked+":"+os.Getenv("PATH"))
	u.write("k8s/a.yaml", "{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: a}, spec: {modelAPI: llm, model: m}}")
	shell := func(command string) string { return u.start("sh", "-ec", command).succeeds() }

	for folder, command := range map[string]string{
		"new":  "kaos-acceptance init --no-lock k8s -o new/a.scenario.yaml",
		"made": "mkdir made; kaos-acceptance init --no-lock k8s >made/a.scenario.yaml",
		"k8s":  "kaos-acceptance init --no-lock k8s -o k8s/a.scenario.yaml; kaos-acceptance init --no-lock k8s/a.yaml -o k8s/b.scenario.yaml",
	} {
		u.Expect(shell(command)).To(BeEmpty())
		u.Expect(os.ReadFile(u.path(folder + "/a.scenario.yaml"))).To(HavePrefix("# yaml-language-server: $schema=./.scenario.schema.json\n"))
		u.Expect(os.ReadFile(u.path(folder + "/.scenario.schema.json"))).To(Equal(docs.ScenarioSchema))
		u.suite("validate", folder).succeeds()
	}

	u.Expect(shell("kaos-acceptance init k8s | cat")).To(ContainSubstring("kaos-acceptance schema >.scenario.schema.json"))
	u.Expect(u.path(".scenario.schema.json")).NotTo(BeAnExistingFile())

	mine := u.write("own/.scenario.schema.json", "mine")
	u.Expect(shell("kaos-acceptance init --no-lock k8s -o own/a.scenario.yaml")).To(ContainSubstring("was left as it is"))
	u.Expect(os.ReadFile(mine)).To(BeEquivalentTo("mine"))
}
