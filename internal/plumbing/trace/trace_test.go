package trace

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

type answer string

func (a answer) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(a)))}, nil
}

func TestARepeatedRequestKeepsEachDistinctAnswer(t *testing.T) {
	g := NewWithT(t)
	var log Log
	for _, text := range []answer{"working", "working", "working", "done", "done"} {
		response, err := log.RoundTrip(httptest.NewRequest(http.MethodGet, "/task", nil), text)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(io.ReadAll(response.Body)).To(BeEquivalentTo(text))
		g.Expect(response.Body.Close()).To(Succeed())
	}
	g.Expect(log.Drain()).To(HaveExactElements(
		And(HaveField("Response", "working"), HaveField("Repeats", 2)), And(HaveField("Response", "done"), HaveField("Repeats", 1)),
	))
}

func TestARecordedBodyThatIsNoTextIsLeftOut(t *testing.T) {
	g := NewWithT(t)
	var log Log
	response, err := log.RoundTrip(httptest.NewRequest(http.MethodGet, "/record", nil), answer(`{"size": 6, "bytes": "H4sI+/A="}`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(io.ReadAll(response.Body)).To(ContainSubstring("H4sI"))
	g.Expect(response.Body.Close()).To(Succeed())
	g.Expect(log.Drain()).To(HaveExactElements(HaveField("Response", `{"size": 6, "bytes": "[redacted]"}`)))
}
