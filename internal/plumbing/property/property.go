// Package property runs property tests with a fixed seed, so that a run never depends on luck.
// Pass -rapid.seed to explore others.
package property

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Check tests a property on generated inputs.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	rapid.Check(t, holds)
}

// AsSavedByAnEditor varies a YAML text in ways that must not change its meaning.
func AsSavedByAnEditor(t *rapid.T, text string) string {
	var out strings.Builder
	out.WriteString(rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark"))
	newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimSuffix(line, "\n"))
		out.WriteString(rapid.SampledFrom([]string{"", " ", "\t# after\ta tab"}).Draw(t, "ending") + newline)
		if extra := rapid.SampledFrom([]string{"", "\t# indented", "  #\tnote", " \t"}).Draw(t, "extra line"); extra != "" {
			out.WriteString(extra + newline)
		}
	}
	return out.String()
}
