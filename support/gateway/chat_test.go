package gateway

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func answering(t *testing.T, status int, body string) Agent {
	_, route := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
	return Agent{Route: route}
}

func chunkOf(content string) string {
	text, _ := json.Marshal(Params{"id": "s", "choices": []Params{{"delta": Params{"content": content}}}})
	return string(text)
}

func TestAChatCarriesItsOptionsAndGivesTheWholeReply(t *testing.T) {
	g := NewWithT(t)
	sent := make(chan string, 1)
	_, route := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- r.URL.Path + " " + r.Header.Get("X-Session-ID") + " " + string(body)
		fmt.Fprint(w, `{"id": "s", "object": "chat.completion", "choices": [{"finish_reason": "tool_calls",
			"message": {"role": "assistant", "content": null, "tool_calls": [{"function": {"name": "add", "arguments": "{}"}}]}}]}`)
	})

	g.Expect(Agent{Route: route, Name: "a"}.Chat(t.Context(), "Hi", InSession("s"), WithField("model", "other"))).
		To(Equal(Reply{ID: "s", Object: "chat.completion", Role: "assistant", Finish: "tool_calls", ToolCalls: []string{"add({})"}}))
	g.Expect(<-sent).To(Equal(`/prefix/ns/agent/a/v1/chat/completions s {"messages":[{"content":"Hi","role":"user"}],"model":"other"}`))
}

func TestAChatsErrorHasTheStatusAndTheServersWords(t *testing.T) {
	for _, c := range []struct {
		status, reported int
		body, words      string
	}{
		{400, 400, `{"error": {"message": "no \"such\" model"}}`, `400 Bad Request: no "such" model`},
		{500, 500, `{"detail": "broken"}`, `500 Internal Server Error: {"detail": "broken"}`},
		{302, 302, "log in", "302 Found: log in"},
		{200, 0, "<html>", "want a completion, and got <html>"},
		{200, 0, `{"choices": []}`, "want one choice"},
	} {
		_, err := answering(t, c.status, c.body).Chat(t.Context(), "Hi")
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.words)))
		NewWithT(t).Expect(StatusOf(err)).To(Equal(c.reported))
	}
}

func TestAStreamKeepsWhatCameBeforeItsError(t *testing.T) {
	for event, words := range map[string]string{`{"error": {"message": "on strike"}}`: "on strike", "{": "want a chunk"} {
		stream, err := answering(t, http.StatusOK, "data: "+chunkOf("So")+"\n\ndata: "+event+"\n\n").Stream(t.Context(), "Hi")
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(words)))
		NewWithT(t).Expect(stream).To(Equal(Stream{ID: "s", Chunks: []string{"So"}}))
	}
}

func TestAStreamTellsProgressFromAnAnswerOfAnyLength(t *testing.T) {
	g := NewWithT(t)
	report, long := `{"type": "progress", "step": 1}`, strings.Repeat("x", 1<<20)
	var body string
	for _, data := range []string{chunkOf(report), chunkOf(`{"type": "cat"}`), chunkOf(long), EndOfStream, chunkOf("late")} {
		body += "data: " + data + "\n\n"
	}

	stream, err := answering(t, http.StatusOK, body).Stream(t.Context(), "Hi")
	g.Expect(stream.Text(), err).To(Equal(`{"type": "cat"}` + long))
}

func TestNoCommentOrLineEndingChangesAStreamsData(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var want, got []string
		var body string
		for _, content := range rapid.SliceOf(rapid.String()).Draw(t, "contents") {
			want = append(want, chunkOf(content))
			body += rapid.SampledFrom([]string{"", ": ping\n\n", ": ping\n", "id: 7\n", "retry: 5\n\n", "data:\n\n"}).Draw(t, "filler")
			body += rapid.SampledFrom([]string{"data:", "data: "}).Draw(t, "field") + chunkOf(content) + "\n\n"
		}
		body = strings.ReplaceAll(body, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending"))
		for data, err := range EventData(strings.NewReader(body)) {
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			got = append(got, data)
		}
		NewWithT(t).Expect(got).To(Equal(want))
	})
}
