package gateway

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
)

// ServeLocally serves the gateway on loopback, for a program that knows nothing of its CA, host or token.
func (g *Gateway) ServeLocally() (address string, stop func()) {
	behind, _ := url.Parse(g.config.URL) // checked by the settings
	proxy := &httputil.ReverseProxy{Transport: g, FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(behind) }}
	prefix := "/" + rand.Text() // other users of this machine must not borrow the token
	server := httptest.NewServer(http.StripPrefix(prefix, withBufferedBody(proxy)))
	return server.URL + prefix, server.Close
}

// withBufferedBody keeps a streamed reply whole. Go's server closes a request's body at the
// reply's first flush, and a proxy that has yet to read its end then drops the connection.
func withBufferedBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		r.Body, _ = r.GetBody()
		next.ServeHTTP(w, r.WithContext(retry.Never(r.Context()))) // a page sees what any user would
	})
}
