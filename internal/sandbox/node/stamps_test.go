package node

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAMarkPartsALogExactly(t *testing.T) {
	g := NewWithT(t)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	g.Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	clock := &logClock{file: log.Name()}
	for range 100 {
		_, _ = log.WriteString("of the last turn\n")
		began := mark([]*logClock{clock})
		_, _ = log.WriteString("of this turn\n")
		text, _ := os.ReadFile(log.Name())
		g.Expect(clock.since(text, began, false)).To(BeEquivalentTo("of this turn\n"))
	}
}
