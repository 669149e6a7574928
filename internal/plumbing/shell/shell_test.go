package shell

import (
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func TestAShellReadsAQuotedTextBackAsOneWord(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`[ -~\né]{0,8}`).Draw(r, "text")
		NewWithT(r).Expect(exec.Command("sh", "-c", "printf '[%s]' "+Quote(text)).Output()).To(BeEquivalentTo("[" + text + "]"))
	})
}
