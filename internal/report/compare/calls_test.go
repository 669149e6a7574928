package compare

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

var (
	monday  = time.Date(2027, 1, 4, 9, 30, 17, 0, time.UTC)
	tuesday = monday.Add(27*time.Hour + 11*time.Second)
)

func played(at time.Time, calls ...report.Call) report.Run {
	spec := caseOf("pays", report.Passed)
	for _, call := range calls {
		spec.Calls = append(spec.Calls, call.ForReport())
	}
	return report.Run{Version: report.FormatVersion, Started: at, Seconds: 20, Specs: []report.Spec{spec}}
}

func tool(agent, name, args, result string) report.Call {
	return report.Call{Agent: agent, Tool: name, Args: json.RawMessage(args), Result: result}
}

func request(path string) report.Call {
	return report.Call{Agent: "desk", Caller: "track", HTTP: "carrier", Request: "GET " + path, Status: 200}
}

func changedCalls(before, after []report.Call) []Diff {
	return Runs(played(monday, before...), played(tuesday, after...), Options{}).Calls
}

func TestAChangedCallIsShownAndIsNoRegression(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	look := tool("a", "look", `{"for": "<b>", "n": 12345678901234567890}`, "ok")
	g.Expect(played(monday, look, tool("a", "claims", `{}`, "two")).Write(dir)).To(Succeed())
	before, err := report.Read(filepath.Join(dir, "run.json"))
	g.Expect(err).NotTo(HaveOccurred())

	r := Runs(before, played(tuesday, look, tool("a", "close", `{"ids": [1]}`, "closed")), Options{})
	g.Expect(r.Err()).To(Succeed())
	g.Expect(r.Console()).To(HavePrefix(`calls       pays
    @@ -1,2 +1,2 @@
     a calls look {"for":"<b>","n":12345678901234567890} -> "ok"
    -a calls claims {} -> "two"
    +a calls close {"ids":[1]} -> "closed"
before:`))
}

func TestWhatDiffersInEveryRunIsNoChange(t *testing.T) {
	long := strings.Repeat("word ", 400)
	for before, after := range map[string]string{
		"http://db.kaos-e2e-abcdefg-1.svc":             "http://db.kaos-e2e-hij2klm-12.svc",
		"for user-case-abcdefgh":                       "for user-case-zy2wvuts",
		"3f2b8c1e-9d4a-4c7b-8e2f-1a2b3c4d5e6f":         "0a1b2c3d-1111-4222-8333-444455556666",
		"session_de9dd73cea15":                         "session_104857392018",
		"CLM-3F9A2B1C":                                 "CLM-07D4E8A2",
		"ch_3MmlLrLkdIwHu7ix":                          "ch_9QzpTaBvcXyRe2Ko",
		"01JGXR5T8K3M9Q2W7E4Y6V1B0N":                   "01JGZZ9A2C7D5F8H3J6K1M4P0R",
		"mcpserver-tools-7b44449d85-828g7":             "mcpserver-tools-5c6d9f7b8-xq2zk",
		"refused by 10.42.0.7:5432":                    "refused by 10.42.0.113:5432",
		"<Row at 0x7f3a5c2e91d0>":                      "<Row at 0x7f91be047a30>",
		`{"elapsed_ms": 9.5}`:                          `{"elapsed_ms": 12}`,
		"at 2027-01-04T09:30:21.123456+00:00":          "at 2027-01-05T12:30:30.9+00:00",
		"at 2027-01-04 09:30:21":                       "at 2027-01-05 12:30:41",
		"at 2027-01-04 09:30":                          "at 2027-01-05 12:30",
		"at 09:30:21":                                  "at 12:30:41",
		"due 2027-01-11, INV-20270104":                 "due 2027-01-12, INV-20270105",
		monday.Format("Mon, 02 Jan 2006 15:04:05 GMT"): tuesday.Format("Mon, 02 Jan 2006 15:04:05 GMT"),
		fmt.Sprint(monday.Unix(), ".25"):               fmt.Sprint(tuesday.Unix(), ".0625"),
		fmt.Sprint(monday.UnixMilli()):                 fmt.Sprint(tuesday.UnixMilli()),
		"kaos-e2e-abcdefg-1 " + long:                   "kaos-e2e-hijklmn-100 " + long,
	} {
		everywhere := func(text string) []report.Call {
			args, _ := json.Marshal(map[string]string{"text": text})
			return []report.Call{tool("desk", "note", string(args), text), request("/?q=" + strings.ReplaceAll(text, ":", "%3A"))}
		}
		NewWithT(t).Expect(changedCalls(everywhere(before), everywhere(after))).To(BeEmpty(), before)
	}
}

func TestAnyOtherDifferenceIsAChange(t *testing.T) {
	for before, after := range map[string]string{
		"100": "1000", "12.5": "12.75", "12345678": "87654321", "alice": "mallory", "approved": "rejected", "invoice2024": "invoice2025",
		"A1000001": "A1000002", "base64encode": "base64decode", "DE89370400440532013000": "DE02120300000000202051",
		"GB29NWBK60161331926819": "GB94BARC10201530093459", "one": "one more", "": "text",
		"due 2027-01-11": "due 2027-02-04", "2027-03-01T09:00:00Z": "2027-03-01T09:05:00Z", "09:00:00": "10:00:00",
		"expires 2027-01-04T10:30:21Z": "expires 2027-01-05T14:30:30Z", "1000000000": "1000097211",
	} {
		changes := changedCalls([]report.Call{tool("desk", "note", "", before)}, []report.Call{tool("desk", "note", "", after)})
		NewWithT(t).Expect(changes).To(ConsistOf(HaveField("Text", ContainSubstring(fmt.Sprintf("+desk calls note -> %q", after)))), before)
	}
	refused := request("/7")
	refused.Status = 404
	NewWithT(t).Expect(changedCalls([]report.Call{request("/7")}, []report.Call{refused})).To(HaveLen(1))
}

func TestOnlyTheOrderOfAnAgentsOwnCallsCounts(t *testing.T) {
	g := NewWithT(t)
	check, pay, ship := tool("billing", "check", "", ""), tool("billing", "pay", "", ""), tool("shipping", "ship", "", "")
	before := []report.Call{check, ship, pay, request("/7"), request("/8")}
	g.Expect(changedCalls(before, []report.Call{ship, request("/8"), check, pay, request("/7")})).To(BeEmpty())
	g.Expect(changedCalls(before, []report.Call{pay, ship, check, request("/7"), request("/8")})).To(HaveLen(1))
	g.Expect(changedCalls(before, append([]report.Call{request("/7")}, before...))).To(HaveLen(1))
}

func TestALiveCaseIsComparedByWhatItCalled(t *testing.T) {
	live := func(calls ...report.Call) report.Run {
		run := played(monday, calls...)
		run.Specs[0].Replies = []string{"desk: []"}
		return run
	}
	g, before := NewWithT(t), live(tool("desk", "find", `{"q": "order 7"}`, "one"))
	g.Expect(Runs(before, live(tool("desk", "find", `{"q": "the order"}`, "two")), Options{}).Calls).To(BeEmpty())
	paid := live(tool("desk", "pay", `{}`, ""))
	g.Expect(Runs(before, paid, Options{}).Calls).To(ConsistOf(HaveField("Text", HaveSuffix("-desk calls find\n+desk calls pay\n"))))
}

func TestNoCallsAreComparedWithWhatARunDidNotKeep(t *testing.T) {
	g := NewWithT(t)
	ofAnEarlierRelease := report.Call{Agent: "desk", HTTP: "carrier", Request: "GET /7"}
	g.Expect(changedCalls([]report.Call{ofAnEarlierRelease}, []report.Call{request("/7")})).To(BeEmpty())
	for _, verdict := range []report.Verdict{report.Filtered, report.Blocked} {
		g.Expect(Runs(played(monday, request("/7")), runOf(caseOf("pays", verdict)), Options{}).Calls).To(BeEmpty())
	}
}

func TestATextIsAlikeItselfAndNotALongerOne(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`([0-9a-f]{1,12}|2027-01-04|T09:30|[-:. ])*`)).Draw(t, "text")
		when := timesOf(played(monday), played(tuesday))
		NewWithT(t).Expect(when.alike(split(text), split(text))).To(BeTrue())
		NewWithT(t).Expect(when.alike(split(text), split(text+" more"))).To(BeFalse())
	})
}
