package job

import (
	"bytes"
	"compress/gzip"
	"io"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
)

func TestNoSecretOfTheManifestsIsPrinted(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: mail}, stringData: {word: unprintable}}\n"
	g.Expect(textfile.Write(filepath.Join(dir, "app.yaml"), []byte(deskManifest+secret))).To(Succeed())
	jobWith := func(more string) *Job {
		file := filepath.Join(dir, "desk.scenario.yaml")
		g.Expect(textfile.Write(file, []byte("version: 1\nname: Desk\nmanifests: [app.yaml]\n"+deskCases+more))).To(Succeed())
		s, _ := settings.From(func(string) string { return "" })
		s.Cluster = true
		j, err := New(run.Request{Settings: s, Source: scenario.Options{Paths: []string{file}, Repeat: 1, MinPass: 1}}, "suite:1", "1")
		g.Expect(err).NotTo(HaveOccurred())
		return j
	}
	inputOf := func(j *Job) ([]byte, error) {
		packed, _ := j.packed(places{})
		unzipped, err := gzip.NewReader(bytes.NewReader(packed))
		g.Expect(err).NotTo(HaveOccurred())
		return io.ReadAll(unzipped)
	}

	var out bytes.Buffer
	applied := jobWith("")
	g.Expect(applied.Print(&out)).To(And(MatchError(ContainSubstring(`the Secret "mail"`)), Satisfy(run.IsBadInput)))
	g.Expect(out.String()).To(BeEmpty())
	g.Expect(inputOf(applied)).To(ContainSubstring("unprintable"), "a Job that is sent needs it")

	skipped := jobWith("skip: [Secret/mail]\n")
	g.Expect(skipped.Print(&out)).To(Succeed())
	g.Expect(inputOf(skipped)).NotTo(ContainSubstring("unprintable"))
	g.Expect(run.List(skipped.Request)).Error().NotTo(HaveOccurred())
}
