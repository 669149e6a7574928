package owned

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyWhatWasFreeCanBeClaimedAndCleared(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	theirs, ours := filepath.Join(dir, "theirs"), filepath.Join(dir, "ours")
	g.Expect(os.WriteFile(theirs, nil, 0o600)).To(Succeed())
	g.Expect(Claim(dir, "other", "theirs")).To(MatchError(ContainSubstring(theirs + " is in the way")))
	g.Expect(Has(dir, "other")).To(BeFalse())

	g.Expect(Claim(dir, "ours")).To(Succeed())
	g.Expect(os.WriteFile(ours, nil, 0o600)).To(Succeed())
	g.Expect(Claim(dir, "ours")).To(Succeed())

	Clear(dir)
	g.Expect(os.ReadDir(dir)).To(ConsistOf(HaveField("Name()", "theirs")))
}
