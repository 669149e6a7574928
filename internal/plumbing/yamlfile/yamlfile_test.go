package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

func read(t *testing.T, text string) (value map[string]any, err error) {
	path := filepath.Join(t.TempDir(), "file.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	_, err = Read(path, &value)
	return value, err
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: é\r\nb: 2\r\n")
	for _, text := range []string{wide, "a: é\rb: 2\r", "---\n# nothing yet\n---\na: é\nb: 2\n---\n"} {
		NewWithT(t).Expect(read(t, text)).To(Equal(map[string]any{"a": "é", "b": 2}))
	}
}

func TestEachLimitHoldsOnBothSides(t *testing.T) {
	keys := func(count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "key%d: 1\n", i)
		}
		return text.String()
	}
	nested := func(depth int) string { return strings.Repeat("{a: ", depth) + "1" + strings.Repeat("}", depth) }
	long := func(size int) string { return "#" + strings.Repeat("x", size-1) }
	for refusal, sides := range map[string][2]string{
		"more than 2000 keys":  {keys(maxKeys), keys(maxKeys + 1)},
		"more than 100 levels": {nested(maxDepth), nested(maxDepth + 1)},
		"the limit of 4 MiB":   {long(textfile.MaxBytes), long(textfile.MaxBytes + 1)},
		"save it as UTF-8":     {"a: 1", "a\x00:\x00 \x001\x00"},
	} {
		NewWithT(t).Expect(read(t, sides[0])).Error().NotTo(HaveOccurred(), refusal)
		NewWithT(t).Expect(read(t, sides[1])).Error().To(MatchError(ContainSubstring(refusal)))
	}
}
