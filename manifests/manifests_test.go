package manifests

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// KAOS puts a manifest's variables before its own, so $(NAME) stays as typed for one of those.
func TestAVariableRefersOnlyToThoseOfItsOwnObject(t *testing.T) {
	top, _ := fs.Glob(files, "*.yaml")
	nested, _ := fs.Glob(files, "*/*.yaml")
	references := 0
	for _, file := range append(top, nested...) {
		for object := range strings.SplitSeq(string(MustRead(file)), "\n---\n") {
			for _, at := range regexp.MustCompile(`\$\((\w+)\)`).FindAllStringSubmatchIndex(object, -1) {
				references++
				NewWithT(t).Expect(object[:at[0]]).To(ContainSubstring("name: %s,", object[at[2]:at[3]]), file)
			}
		}
	}
	NewWithT(t).Expect(references).NotTo(BeZero())
}

// hack/lint.sh finds Python by the line that opens its block. Params in JSON are for other runtimes.
func TestPythonStandsInABlockThatTheLintFinds(t *testing.T) {
	top, _ := fs.Glob(files, "*.yaml")
	nested, _ := fs.Glob(files, "*/*.yaml")
	pythonKey := regexp.MustCompile(`^[^#]*(\bparams|\.py): `)
	for _, file := range append(top, nested...) {
		for line := range strings.Lines(string(MustRead(file))) {
			if pythonKey.MatchString(line) {
				NewWithT(t).Expect(line).To(MatchRegexp(`^ *((params|[a-z_]+\.py): \|\n|params: '\{)`), file)
			}
		}
	}
}
