// Package trace records the HTTP exchanges of the running spec.
package trace

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

const (
	maxExchanges = 300
	maxBodyBytes = 32 << 10
	// A little more is captured than kept, so that a secret across the cut is still recognised.
	capturedBytes = maxBodyBytes + 8<<10
)

// opaqueBody is one that the proxy has recorded in base64, as it does a compressed one. No secret could be found in it.
var opaqueBody = regexp.MustCompile(`("bytes": ?")[a-zA-Z0-9+/=]+`)

// An Exchange is one request and its reply. Headers are left out, and bodies are redacted.
type Exchange struct {
	At       time.Time `json:"at"`
	Method   string    `json:"method"`
	Path     string    `json:"path"`
	Request  string    `json:"request,omitempty"`
	Status   int       `json:"status,omitempty"`
	Response string    `json:"response,omitempty"`
	Error    string    `json:"error,omitempty"`
	// Repeats counts identical requests just before this one that got the same answer.
	Repeats int `json:"repeats,omitempty"`
}

// A Log collects exchanges. The zero value is ready to use.
type Log struct {
	// Prefix is left out of each path.
	Prefix string

	mu      sync.Mutex
	entries []*entry
}

type entry struct {
	Exchange
	log  *Log
	body bytes.Buffer
}

// Drain returns the latest exchanges and forgets them.
func (l *Log) Drain() []Exchange {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.foldRepeat()
	var exchanges []Exchange
	for _, e := range l.entries {
		exchange := e.Exchange
		exchange.Path, exchange.Error = redact.Text(e.Path), redact.Text(e.Error)
		reply := opaqueBody.ReplaceAllString(e.body.String(), "${1}"+redact.Mask)
		exchange.Request, exchange.Response = redact.Clip(e.Request, maxBodyBytes), redact.Clip(reply, maxBodyBytes)
		exchanges = append(exchanges, exchange)
	}
	l.entries = nil
	return exchanges
}

type neverKey struct{}

// Never keeps the requests with this context out of the log, for a spec whose hundreds would drown the few that tell.
func Never(ctx context.Context) context.Context { return context.WithValue(ctx, neverKey{}, true) }

// RoundTrip sends a request through next, and records it.
func (l *Log) RoundTrip(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	if request.Context().Value(neverKey{}) != nil {
		return next.RoundTrip(request)
	}
	e := &entry{log: l, Exchange: Exchange{At: time.Now(), Method: request.Method, Path: strings.TrimPrefix(request.URL.RequestURI(), l.Prefix)}}
	if request.GetBody != nil {
		if body, err := request.GetBody(); err == nil {
			sent, _ := io.ReadAll(io.LimitReader(body, capturedBytes))
			e.Request = string(sent)
		}
	}
	response, err := next.RoundTrip(request)
	if err != nil {
		e.Error = err.Error()
	} else {
		e.Status = response.StatusCode
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, e), response.Body}
	}
	l.add(e)
	return response, err
}

func (l *Log) add(e *entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.foldRepeat()
	l.entries = append(l.entries[max(0, len(l.entries)+1-maxExchanges):], e)
}

// foldRepeat joins the last two exchanges if they are the same. It runs late, since a body is read after its exchange is added.
func (l *Log) foldRepeat() {
	if n := len(l.entries); n > 1 {
		a, b := l.entries[n-2], l.entries[n-1]
		if a.Method == b.Method && a.Path == b.Path && a.Request == b.Request && a.Status == b.Status && a.Error == b.Error && bytes.Equal(a.body.Bytes(), b.body.Bytes()) {
			b.Repeats, l.entries = a.Repeats+1, append(l.entries[:n-2], b)
		}
	}
}

func (e *entry) Write(p []byte) (int, error) {
	e.log.mu.Lock()
	defer e.log.mu.Unlock()
	e.body.Write(p[:min(len(p), capturedBytes-e.body.Len())])
	return len(p), nil
}
