package gateway

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

func TestTheLocalAddressBuffersARequestAndStreamsItsReply(t *testing.T) {
	g := NewWithT(t)
	behind := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = http.NewResponseController(w).Flush()
		_, _ = io.WriteString(w, r.URL.Path+" got "+string(body))
	}))
	defer behind.Close()
	gateway, err := New(Config{URL: behind.URL + "/kaos"}, timeouts.OnSandbox(1))
	g.Expect(err).NotTo(HaveOccurred())
	address, stop := gateway.ServeLocally()
	defer stop()

	response, err := http.Post(address+"/mcp", "text/plain", strings.NewReader("ping"))
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	g.Expect(io.ReadAll(response.Body)).To(BeEquivalentTo("/kaos/mcp got ping"))
	g.Expect(gateway.Trace.Drain()).To(HaveExactElements(HaveField("Request", "ping")), "only a buffered body is recorded")
}
