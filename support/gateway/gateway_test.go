package gateway

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

func serve(t *testing.T, config Config, handler http.HandlerFunc) (*Gateway, Route) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	config.URL = server.URL + "/prefix/"
	gateway, err := New(config, timeouts.OnSandbox(1))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return gateway, gateway.Route("/ns/agent/a")
}

func TestEveryClientStopsAtTheSizeLimit(t *testing.T) {
	g := NewWithT(t)
	_, route := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for err := error(nil); err == nil; {
			_, err = fmt.Fprintf(w, ": %s\n\n", strings.Repeat("x", 4000))
		}
	})

	g.Expect(route.Get(t.Context(), "/")).Error().To(MatchError(ContainSubstring("passed the limit of 4 MiB")))
	g.Expect(Agent{Route: route}.Chat(t.Context(), "Hi")).Error().To(MatchError(ContainSubstring("passed the limit of 4 MiB")))
	g.Expect(Agent{Route: route}.Stream(t.Context(), "Hi")).Error().To(MatchError(ContainSubstring("passed the limit of 4 MiB")))
	g.Expect(MCP{route}.Tools(t.Context())).Error().To(HaveOccurred())
}

func TestASlowEndlessReplyStopsAtTheTimeLimit(t *testing.T) {
	_, route := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	route.client.Timeout = 100 * time.Millisecond
	NewWithT(t).Expect(route.Get(t.Context(), "/")).Error().To(MatchError(context.DeadlineExceeded))
}

func TestAChatIsSentOnceAndWithoutTheUsersOpenAIKey(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("OPENAI_API_KEY", "the-users-own")
	authorizations := make(chan string, 9)
	_, route := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
		authorizations <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusServiceUnavailable)
	})

	_, err := Agent{Route: route}.Chat(t.Context(), "Hi")
	g.Expect(StatusOf(err)).To(Equal(http.StatusServiceUnavailable))
	g.Expect(authorizations).To(HaveLen(1))
	g.Expect(<-authorizations).To(BeEmpty())
}

func TestTheCurrentTokenIsSentAndNeverRecordedOrRedirected(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "token")
	g.Expect(os.WriteFile(file, []byte("first-token"), 0o600)).To(Succeed())
	gateway, route := serve(t, Config{TokenFile: file, Host: "kaos.test"}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(http.StatusFound)
		fmt.Fprint(w, r.Host, r.URL.Path, " ", strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	})
	g.Expect(os.WriteFile(file, []byte("\ufeffrenewed-token\r\n"), 0o600)).To(Succeed())

	for range 3 {
		g.Expect(route.Get(t.Context(), "/health")).To(HaveField("Body", "kaos.test/prefix/ns/agent/a/health renewed-token"))
	}
	g.Expect(gateway.Trace.Drain()).To(HaveExactElements(And(
		HaveField("Status", http.StatusFound), HaveField("Repeats", 2), HaveField("Response", HaveSuffix("/health [redacted]")),
	)))
}

func TestOnlyReadsAreRepeatedAfterA503(t *testing.T) {
	var requests atomic.Int32
	_, route := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	for call, want := range map[[2]string]int32{
		{"GET", ""}: 2, {"PUT", "{}"}: 2, {"POST", `{"method": "GetTask"}`}: 2, {"POST", `{"method": "tools/list"}`}: 2,
		{"POST", `{"method": "SendMessage"}`}: 1, {"POST", `{"method": "tools/call"}`}: 1, {"POST", `{"method": "CancelTask"}`}: 1, {"POST", `{"messages": []}`}: 1,
	} {
		requests.Store(0)
		_, err := route.Send(t.Context(), call[0], "/", call[1])
		NewWithT(t).Expect(requests.Load(), err).To(Equal(want), "%v", call)
	}
}

func TestOnlyTheGatewaysOwnRefusalMeansAnExpiredToken(t *testing.T) {
	for unrouted, want := range map[int]OmegaMatcher{http.StatusNotFound: Succeed(), http.StatusForbidden: MatchError(ContainSubstring("token has expired"))} {
		gateway, route := serve(t, Config{}, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(map[bool]int{true: unrouted, false: http.StatusForbidden}[r.URL.Path == "/prefix/absent"])
		})
		NewWithT(t).Expect(route.Get(t.Context(), "/")).To(HaveField("Status", http.StatusForbidden))
		NewWithT(t).Expect(gateway.Expired()).To(want)
	}
}
