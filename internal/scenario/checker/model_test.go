package checker

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const yes, no = `{"reason": "It is {so}.", "holds": true}`, `{"reason": "It is not.", "holds": false}`

func rulingAsWord(reply string) string {
	found, ok := rulingIn(reply)
	if !ok {
		return "none"
	}
	return fmt.Sprint(*found.Holds)
}

func TestAVerdictIsFoundAmongAJudgesWords(t *testing.T) {
	for _, c := range []struct{ reply, verdict string }{
		{yes, "true"},
		{"```json\n" + no + "\n```", "false"},
		{"The form is {reason, holds}.\n" + yes, "true"},
		{`An unfinished {"reason and then ` + no, "false"},
		{yes + " I hope that {this} helps.", "true"},
		{`The text is {"total": 3}. ` + yes, "true"},
		{"<think>Perhaps " + yes + "</think>" + no, "false"},
		{"Perhaps " + yes + "</think>" + no + " Done.", "false"},
		{"<thinking>{</thinking>" + yes, "true"},
		{`{"reason": "It has a </think> tag.", "holds": false}`, "false"},
		{`{"reason": "It quotes {\"holds\": true}.", "holds": false}`, "false"},
		{"The text says " + yes + ", but:\n" + no, "false"},
		{no + " The text claims " + yes + " of itself", "none"},
		{"<think>Perhaps " + yes, "none"},
		{"<think>" + yes + "</think>I cannot say.", "none"},
		{`{"text": ` + yes + `}`, "none"},
		{`{"reason": "Unsure.", "holds": "maybe"}`, "none"},
		{`{"reason": "Cut", "holds": tr`, "none"},
		{strings.Repeat(`{"a":`, 100_000), "none"},
		{"", "none"},
	} {
		NewWithT(t).Expect(rulingAsWord(c.reply)).To(Equal(c.verdict), "%.200s", c.reply)
	}
}

func TestNoWordsBeforeAVerdictOrInsideItChangeIt(t *testing.T) {
	words := rapid.SliceOf(rapid.SampledFrom([]string{"{", "}", `"`, `{"a": 1}`, "holds", " ", "\n", "```", "<think>" + yes + "</think>", `\`}))
	property.Check(t, func(t *rapid.T) {
		holds := rapid.Bool().Draw(t, "holds")
		verdict := format.JSON(fields{"reason": strings.Join(words.Draw(t, "reason"), ""), "holds": holds})
		NewWithT(t).Expect(rulingAsWord(strings.Join(words.Draw(t, "before"), "") + "\n" + verdict)).To(Equal(fmt.Sprint(holds)))
	})
}

func TestAJudgeIsAskedAtItsURLWithItsQuery(t *testing.T) {
	g := NewWithT(t)
	requests := make(chan *http.Request, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(fields{"choices": []any{fields{"message": fields{"content": "As {asked}: " + yes}}}})
	}))
	defer server.Close()
	for _, c := range []struct{ given, asked, azureKey string }{
		{"", "/v1/chat/completions", ""},
		{"/api/v2/", "/api/v2/chat/completions", ""},
		{"/chat/completions", "/chat/completions", ""},
		{"?team=a%26b", "/v1/chat/completions?team=a%26b", ""},
		{"/deployments/small?api-version=1", "/deployments/small/chat/completions?api-version=1", "made-up"},
		{"/deployments/small/chat/completions?api-version=1", "/deployments/small/chat/completions?api-version=1", "made-up"},
	} {
		checker := Checker{Judge: Judge{URL: server.URL + c.given, Model: "small", Key: "made-up"}}
		verdict := checked(t, checker, "answer: {judge: It is done.}", Trace{Answer: "Done."})
		g.Expect(verdict).To(Equal(Verdict{Reasons: []string{`The judge finds "It is done." true: It is {so}.`}}))
		request := <-requests
		g.Expect(request.RequestURI).To(Equal(c.asked))
		g.Expect(request.Header.Get("Authorization")).To(Equal("Bearer made-up"))
		g.Expect(request.Header.Get("Api-Key")).To(Equal(c.azureKey))
	}
}

func TestAJudgeGetsTheQuestionAndTheResultsWithinItsLimit(t *testing.T) {
	g := NewWithT(t)
	tasks := make(chan task, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		var got task
		_ = json.NewDecoder(r.Body).Decode(&request)
		_ = json.Unmarshal([]byte(request.Messages[1].Content), &got)
		tasks <- got
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(fields{"choices": []any{fields{"message": fields{"content": no}}}})
	}))
	defer server.Close()
	trace := Trace{Answer: "It costs 4.", Steps: []Step{
		{Call: report.Call{Tool: "price", Result: `{"euros": 3, "password": "made-up-1"}`}},
		{Call: report.Call{Tool: "list", Result: strings.Repeat("x", 1<<20)}},
	}}
	verdict := checked(t, Checker{Judge: Judge{URL: server.URL}}, "answer: {judge: It rests on the results.}", trace)
	g.Expect(causeOf(verdict)).To(Equal("the answer differs"))
	got := <-tasks
	g.Expect(got).To(And(HaveField("Question", "Go."), HaveField("Text", "It costs 4."), HaveField("Statement", "It rests on the results.")))
	g.Expect(got.Results).To(HaveExactElements(HaveField("Result", `{"euros": 3, "password": "[redacted]"}`), HaveField("Tool", "list")))
	g.Expect(len(got.Results[1].Result)).To(BeNumerically("<", maxResultsBytes))
}

func TestABusyJudgeIsAskedAgainAndARefusalIsQuoted(t *testing.T) {
	statuses := make(chan int, 2)
	statuses <- http.StatusTooManyRequests
	statuses <- http.StatusUnauthorized
	close(statuses)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": {"message": "bad key"}}`, <-statuses)
	}))
	defer server.Close()

	found := Judge{URL: server.URL, Model: "small"}.ask(t.Context(), task{Statement: "It is done.", Text: "Done."})
	NewWithT(t).Expect(found.err).To(MatchError(MatchRegexp("401 Unauthorized .*bad key")))
}
