package job

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

const rotationNote = "The node rotated the log while the connection was lost, so lines may be missing here.\n"

// stamped gives lines as the kubelet serves them. Each three have one time, as when a runtime reads them at once.
func stamped(lines ...string) (log []string) {
	for i, line := range lines {
		log = append(log, fmt.Sprintf("2026-01-01T00:00:00.%09dZ %s\n", i/3, line))
	}
	return log
}

// reportLines end a log whose reports are a run.json and a large file.
func reportLines(g Gomega) (lines []string) {
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for _, name := range []string{"run.json", "evidence/large"} {
		file, err := files.Create(name)
		g.Expect(err).NotTo(HaveOccurred())
		for range 400 {
			fmt.Fprintln(file, name, rand.Text())
		}
	}
	g.Expect(files.Close()).To(Succeed())
	for part := range slices.Chunk(archive.Bytes(), lineBytes) {
		lines = append(lines, reportsPrefix+base64.StdEncoding.EncodeToString(part))
	}
	return append(lines, endLine)
}

func TestEachLineIsShownOnceWhereverTheLogBreaksOffOrIsRotated(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "", "one", "two words"}), 1, 30).Draw(t, "lines")
		log := stamped(lines...)
		var out strings.Builder
		reader := transcript{out: &out}
		first, read := 0, 0
		for range rapid.IntRange(0, 5).Draw(t, "breaks") {
			file := strings.Join(log[first:], "")
			piece := file[:rapid.IntRange(0, len(file)).Draw(t, "bytes")]
			g.Expect(reader.read(strings.NewReader(piece))).To(Succeed())
			read = max(read, first+strings.Count(piece, "\n"))
			first = 3 * rapid.IntRange(first/3, read/3).Draw(t, "rotation")
		}
		g.Expect(reader.read(strings.NewReader(strings.Join(log[first:], "")))).To(Succeed())
		g.Expect(strings.ReplaceAll(out.String(), rotationNote, "")).To(Equal(strings.Join(lines, "\n") + "\n"))
	})
}

func TestLinesThatWereRotatedAwayAreSaidToBeMissing(t *testing.T) {
	g, log := NewWithT(t), stamped("a", "b", "c", "d")
	var out strings.Builder
	reader := transcript{out: &out}
	for _, file := range [][]string{log[:1], log[:2], log[3:]} {
		g.Expect(reader.read(strings.NewReader(strings.Join(file, "")))).To(Succeed())
	}
	g.Expect(out.String()).To(Equal("a\nb\n" + rotationNote + "d\n"))
}

func TestNoReportIsSavedIfAnyLineOfThemIsMissing(t *testing.T) {
	g := NewWithT(t)
	log := stamped(reportLines(g)...)
	g.Expect(len(log)).To(BeNumerically(">", 4))
	for missing := range len(log) - 1 {
		reader := transcript{folder: t.TempDir()}
		g.Expect(reader.read(strings.NewReader(strings.Join(slices.Concat(log[:missing], log[missing+1:]), "")))).To(Succeed())
		g.Expect(reader.save()).To(MatchError(ContainSubstring("did not arrive whole")), "without line %d", missing)
		g.Expect(os.ReadDir(reader.folder)).To(BeEmpty())
	}
	reader := transcript{folder: t.TempDir()}
	g.Expect(reader.read(strings.NewReader(strings.Join(log, "")))).To(Succeed())
	g.Expect(reader.save()).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(reader.folder, "evidence/large"))).To(HavePrefix("evidence/large "))
}
