package python

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

func TestALineLeadsToTheSpecsOfItsOwnProcessThatRanIt(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "agent-a-run7-1-3-abc"), []byte("101 a.py 1\n112 a.py 200\n121 a.py 300\n122 a.py 200\n123 a."), 0o600)).To(Succeed())
	trace, err := ReadTrace(dir, report.Run{ID: "run7", Started: time.Unix(100, 0), Specs: []report.Spec{
		{Text: "starts it", Process: 1, Seconds: 10}, {Text: "second", Process: 1, Start: 10, Seconds: 10},
		{Text: "third", Process: 1, Start: 20, Seconds: 5}, {Text: "elsewhere", Process: 2, Start: 11, Seconds: 20},
	}})
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(trace.Lines()).To(HaveKeyWithValue("a.py", ConsistOf(1, 200, 300)))
	g.Expect(trace.Suspects("a.py", 299, 300)).To(HaveExactElements("third"))
	g.Expect(trace.Suspects("a.py", 200, 200)).To(HaveExactElements("third", "second"))
	g.Expect(trace.Suspects("a.py", 1, 1)).To(HaveExactElements("starts it", "third", "second"))
	g.Expect(trace.Suspects("a.py", 2, 2)).To(BeEmpty())
}
