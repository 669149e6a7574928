package supervisor

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAChildRunsAsABatch(t *testing.T) {
	g, cmd, out := NewWithT(t), exec.Command("cut", "-d", " ", "-f", "41", "/proc/self/stat"), &strings.Builder{}
	cmd.Stdout = out
	g.Expect(StartAsBatch(cmd)).To(Succeed())
	g.Expect(cmd.Wait()).To(Succeed())
	g.Expect(out.String()).To(Equal("3\n"), "the policy, where 3 is SCHED_BATCH")
}
