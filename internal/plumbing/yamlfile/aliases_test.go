package yamlfile

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAliasesMayAddOnlySoMuch(t *testing.T) {
	g := NewWithT(t)
	copies := func(count int) string {
		return "a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a, ", count) + "]\n"
	}
	doubling := "a0: &a0 [x, x]\n"
	for i := range 30 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, text := range map[string]string{
		"a long text":      copies(129),
		"many documents":   strings.Repeat("---\n"+copies(50), 3),
		"many values":      doubling,
		"a circle":         "a: &a [*a]",
		"inside of a text": "patch: " + strconv.Quote(doubling),
	} {
		refused := MatchError(MatchRegexp(`^m.yaml:\d+: with its aliases written out`))
		g.Expect(Documents("m.yaml", []byte(text))).Error().To(refused, name)
		g.Expect(CheckAliases("m.yaml", []byte(text))).To(refused, name)
	}
	g.Expect(Documents("m.yaml", []byte(copies(127)))).To(HaveLen(1))
	g.Expect(CheckAliases("template.yaml", []byte("{{ if .a }}\nb: *c & d"))).To(Succeed())
	g.Expect(read(t, copies(1000))).To(HaveLen(2))
	g.Expect(read(t, copies(1025))).Error().To(MatchError(ContainSubstring("64 MiB")))
}
