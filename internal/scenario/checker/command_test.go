package checker

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func shell(script string) string {
	return "{command: " + format.JSON([]string{"sh", "-c", script}) + "}"
}

func TestOnlyACleanNoPassesANegativeCheck(t *testing.T) {
	const notSeen = "could not be seen"
	for script, cause := range map[string]string{
		`exit 1`:                  "^$",
		`echo no name; exit 1`:    "^$",
		`grep -q secret`:          "^$",
		`exit 0`:                  "differs|happen",
		`echo a warning >&2`:      "differs|happen",
		`exit 2`:                  notSeen,
		`no-such-program`:         notSeen,
		`kill -9 $$`:              notSeen,
		`cat no-such-file`:        notSeen,
		`echo failed >&2; exit 1`: notSeen,
		`echo 'Traceback (most recent call last):'; exit 1`: notSeen,
		`echo '    at main (/app/check.js:3:9)'; exit 1`:    notSeen,
	} {
		for _, expect := range []string{
			"answer: {not: " + shell(script) + "}",
			"answer: {not: {any: [other, " + shell(script) + "]}}",
			"never: [{tool: a, result: " + shell(script) + "}]",
			"never: [{tool: a, args: {v: " + shell(script) + "}}]",
			"steps: [{tool: a, times: 0, result: " + shell(script) + "}]",
		} {
			NewWithT(t).Expect(causeOf(checked(t, Checker{}, expect, oneCall(t, `{}`, `{"v": 1}`)))).To(MatchRegexp(cause), expect)
		}
	}
}

func TestACrashShowsTheEndOfItsOutput(t *testing.T) {
	verdict := checked(t, Checker{}, "answer: {not: "+shell(`seq 2000 >&2; echo No module named pii >&2; exit 1`)+"}", Trace{})
	NewWithT(t).Expect(verdict.Unchecked).To(ConsistOf(HaveSuffix("2000\nNo module named pii")))
}

func TestAllowingTheUncheckedLetsNoFailedAssertionPass(t *testing.T) {
	verdict := checked(t, Checker{AllowUnchecked: true}, "answer: "+shell(`echo AssertionError >&2; exit 1`), Trace{})
	NewWithT(t).Expect(causeOf(verdict)).To(Equal("the answer differs"))
}

func TestAProgramIsAskedOnceATurn(t *testing.T) {
	g, folder := NewWithT(t), t.TempDir()
	verdict := checked(t, Checker{Folder: folder}, "never: [{tool: a, result: "+shell(`echo asked >>log`)+"}]", oneCall(t, `{}`, `{}`))
	g.Expect(verdict.Forbidden).To(HaveField("Cause", ContainSubstring("must never happen")))
	g.Expect(os.ReadFile(filepath.Join(folder, "log"))).To(BeEquivalentTo("asked\n"))
}
