// Package gateway reaches KAOS's resources as a user does: over HTTP, through the gateway.
// Its clients take a context, and return values and errors. Only reads and set-up are ever repeated.
package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// maxReplyBytes is the most that is read of one reply.
const maxReplyBytes = 4 << 20

type longReply struct{}

// ForLongReply lets the reply to a request with this context be 32 times as long.
func ForLongReply(ctx context.Context) context.Context {
	return context.WithValue(ctx, longReply{}, true)
}

// Config says how to reach the gateway.
type Config struct {
	// URL may end in a path prefix.
	URL string
	// SecretPath is true where that prefix is what keeps others out, as on the sandbox.
	SecretPath bool
	// Host overrides the Host header and the TLS server name.
	Host      string
	CAFile    string
	TokenFile string
}

// A Gateway is the way in to every route.
type Gateway struct {
	// Trace records every exchange.
	Trace trace.Log

	config    Config
	limits    timeouts.Limits
	transport *http.Transport
	expired   atomic.Value
}

// New checks the config's files. It makes no request.
func New(config Config, limits timeouts.Limits) (*Gateway, error) {
	config.URL = strings.TrimRight(config.URL, "/")
	// Without keep-alive nothing is ever resent, and Traefik cuts no streamed reply.
	g := &Gateway{config: config, limits: limits, transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{ServerName: (&url.URL{Host: config.Host}).Hostname(), MinVersion: tls.VersionTLS12},
	}}
	if parsed, err := url.Parse(config.URL); err == nil {
		g.Trace.Prefix = parsed.EscapedPath()
		if config.SecretPath {
			redact.Add(strings.TrimPrefix(g.Trace.Prefix, "/"))
		}
	}
	if config.CAFile != "" {
		pem, err := textfile.Read(config.CAFile, textfile.MaxBytes)
		g.transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if err != nil || !g.transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("E2E_GATEWAY_CA: no PEM certificate can be read from %s", config.CAFile)
		}
	}
	_, err := g.token()
	return g, err
}

// token is read for each request, since short-lived tokens are replaced on disk.
func (g *Gateway) token() (string, error) {
	if g.config.TokenFile == "" {
		return "", nil
	}
	text, err := textfile.Read(g.config.TokenFile, textfile.MaxBytes)
	if err != nil {
		return "", fmt.Errorf("E2E_GATEWAY_TOKEN_FILE: %w", err)
	}
	words := strings.Fields(string(text))
	if len(words) != 1 {
		return "", fmt.Errorf("E2E_GATEWAY_TOKEN_FILE: %s must hold the token and nothing else", g.config.TokenFile)
	}
	redact.Add(words[0])
	return words[0], nil
}

// RoundTrip adds the host and the token, limits the reply's size and records the exchange.
func (g *Gateway) RoundTrip(request *http.Request) (*http.Response, error) {
	recorded := retry.Func(func(request *http.Request) (*http.Response, error) { return g.Trace.RoundTrip(request, g.transport) })
	response, err := g.authorized(request, retry.Transport{Next: recorded, Safe: safeToRepeat, Transient: retry.Busy})
	if err == nil {
		g.noteRefusal(request, response.StatusCode)
		body := &limitedBody{ReadCloser: response.Body, limit: maxReplyBytes}
		if response.Body = body; request.Context().Value(longReply{}) != nil {
			body.limit *= 32
		}
	}
	return response, err
}

func (g *Gateway) authorized(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	token, err := g.token()
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	if g.config.Host != "" {
		request.Host = g.config.Host
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return next.RoundTrip(request)
}

type limitedBody struct {
	io.ReadCloser
	read, limit int
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += n; b.read > b.limit {
		return 0, fmt.Errorf("the reply passed the limit of %d MiB", b.limit>>20)
	}
	return n, err
}
