package reader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
)

// privateEncoding is one that the client and the server share, and that the reader cannot know.
const privateEncoding = "x-reversed"

type textArgs struct {
	Text string `json:"text"`
}

// goWitness serves the tools of testdata/witness_servers.py with the official Go SDK. Its echo first asks for input if the text is "ask".
func goWitness(log string, options *mcp.StreamableHTTPOptions) http.Handler {
	write := func(line string) {
		file, _ := os.OpenFile(log, os.O_APPEND|os.O_WRONLY, 0)
		defer file.Close()
		fmt.Fprintln(file, line)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "go"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, r *mcp.CallToolRequest, args textArgs) (*mcp.CallToolResult, any, error) {
		if args.Text == "ask" && options.Stateless && r.Params.InputResponses == nil && r.ProtocolVersion() >= "2026" {
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": &mcp.ElicitParams{Message: "Sure?"}}}, nil, nil
		}
		write("echo " + args.Text + " -> ok")
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "said " + args.Text}}}, nil, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "fail"}, func(_ context.Context, _ *mcp.CallToolRequest, args textArgs) (*mcp.CallToolResult, any, error) {
		write("fail " + args.Text + " -> error")
		return nil, nil, errors.New(args.Text)
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
}

// A wireForm is how a call travels between the client and the wire, with the proxy between them.
type wireForm struct {
	Request, Reply string
	LineEnd        string
	Resumed        bool
}

func encode(encoding string, data []byte) []byte {
	if encoding == privateEncoding {
		slices.Reverse(data)
	} else if encoding != "" {
		return compress(encoding, data)
	}
	return data
}

// decodeBody takes the encoding off a body and its headers.
func decodeBody(header http.Header, source io.Reader) []byte {
	data, _ := io.ReadAll(source)
	defer header.Del("Content-Encoding")
	if encoding := header.Get("Content-Encoding"); encoding == privateEncoding {
		slices.Reverse(data)
	} else if encoding != "" && len(data) > 0 {
		data, _ = unpack(encoding, data)
	}
	return data
}

// A wire stands before a server, and gives its replies another form.
type wire struct {
	server http.Handler
	form   func() wireForm
	held   sync.Map
}

func (w *wire) ServeHTTP(out http.ResponseWriter, request *http.Request) {
	form := w.form()
	if rest, isResumed := w.held.LoadAndDelete(request.Header.Get("Last-Event-ID")); isResumed {
		out.Header().Set("Content-Type", stream)
		_, _ = out.Write(rest.([]byte))
		return
	}
	sent := decodeBody(request.Header, request.Body)
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(sent)), int64(len(sent))
	reply := httptest.NewRecorder()
	w.server.ServeHTTP(reply, request)
	data := reply.Body.Bytes()
	if strings.HasPrefix(reply.Header().Get("Content-Type"), stream) {
		text := strings.NewReplacer("\r\n", "\n", "data: {", "data: {\n: a comment\ndata:").Replace(string(data))
		data = []byte(strings.ReplaceAll(text, "\n", form.LineEnd))
		if id := fmt.Sprint(time.Now().UnixNano()); form.Resumed && request.Header.Get("Mcp-Session-Id") != "" {
			w.held.Store(id, data)
			data = []byte("id: " + id + "\nretry: 1\ndata:\n\n")
		}
	}
	maps.Copy(out.Header(), reply.Header())
	out.Header().Del("Content-Length")
	if len(data) > 0 && form.Reply != "" {
		out.Header().Set("Content-Encoding", form.Reply)
		data = encode(form.Reply, data)
	}
	out.WriteHeader(reply.Code)
	_, _ = out.Write(data)
}

// clientFor speaks a wire form.
func clientFor(form wireForm) *http.Client {
	transport := &http.Transport{DisableCompression: true, DisableKeepAlives: true}
	return &http.Client{Timeout: time.Minute, Transport: retry.Func(func(request *http.Request) (*http.Response, error) {
		if request.Method == http.MethodPost && form.Request != "" {
			data, _ := io.ReadAll(request.Body)
			data = encode(form.Request, data)
			request = request.Clone(request.Context())
			request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
			request.Header.Set("Content-Encoding", form.Request)
		}
		response, err := transport.RoundTrip(request)
		if err == nil {
			defer response.Body.Close()
			response.Body = io.NopCloser(bytes.NewReader(decodeBody(response.Header, response.Body)))
		}
		return response, err
	})}
}

func witnesses(t *testing.T, log string) []http.Handler {
	servers := []http.Handler{goWitness(log, &mcp.StreamableHTTPOptions{}), goWitness(log, &mcp.StreamableHTTPOptions{Stateless: true})}
	for _, address := range serve(t, python(t, "fastmcp", "testdata/witness_servers.py", log)) {
		target, _ := url.Parse(address)
		servers = append(servers, httputil.NewSingleHostReverseProxy(target))
	}
	return servers
}

// playScript makes random calls in one session, all at once.
func playScript(t *rapid.T, endpoint string, form wireForm) {
	g := NewWithT(t)
	agree := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: agree})
	transport := &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: clientFor(form), DisableStandaloneSSE: true}
	version := rapid.SampledFrom([]string{"", "2025-11-25"}).Draw(t, "version")
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	g.Expect(err).NotTo(HaveOccurred())
	defer session.Close()
	count := rapid.IntRange(1, 3).Draw(t, "calls")
	ends := make(chan error, count)
	for range count {
		tool := rapid.SampledFrom([]string{"echo", "echo", "fail"}).Draw(t, "tool")
		text := rapid.SampledFrom([]string{"ask", "one", "größer \"<&>\"", "data: 1\u2028"}).Draw(t, "text")
		go func() {
			_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: textArgs{text}})
			ends <- err
		}()
	}
	for range count {
		g.Expect(<-ends).To(Succeed())
	}
}

// logOf words steps as the servers' log does.
func logOf(g Gomega, steps []checker.Step) (lines []string) {
	for _, step := range steps {
		var args textArgs
		g.Expect(decode(step.Args, &args)).To(Succeed())
		if step.Outcome == checker.Returned {
			g.Expect(step.Result).To(Equal("said " + args.Text))
		}
		end := map[checker.Outcome]string{checker.Returned: "ok", checker.Errored: "error"}[step.Outcome]
		lines = append(lines, fmt.Sprintf("%s %s -> %s\n", step.Tool, args.Text, end))
	}
	return lines
}

func TestATraceHasExactlyTheCallsThatTheServersLoggedOrAGap(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "calls")
	var form wireForm
	var formLock sync.Mutex
	currentForm := func() wireForm {
		formLock.Lock()
		defer formLock.Unlock()
		return form
	}
	upstreams := map[string]string{}
	for i, server := range witnesses(t, log) {
		front := httptest.NewServer(&wire{server: server, form: currentForm})
		t.Cleanup(front.Close)
		upstreams[proxy.Tap(proxy.Tool, desk, fmt.Sprint("server-", i))] = front.URL
	}
	proxy, rd := startProxy(t, upstreams), newReader(format.Turn{})
	anyEncoding := rapid.SampledFrom(slices.Concat([]string{"", "", ""}, encodings, []string{privateEncoding}))

	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		g.Expect(os.WriteFile(log, nil, 0o600)).To(Succeed())
		drawn := wireForm{
			Request: anyEncoding.Draw(t, "request"), Reply: anyEncoding.Draw(t, "reply"),
			LineEnd: rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"), Resumed: rapid.Bool().Draw(t, "resumed"),
		}
		formLock.Lock()
		form = drawn
		formLock.Unlock()
		nextTurn(g, proxy, fields{})
		playScript(t, proxy+rapid.SampledFrom(slices.Sorted(maps.Keys(upstreams))).Draw(t, "tap")+"/mcp", drawn)

		reading := rd.Read(nextTurn(g, proxy, fields{}), checker.Trace{})
		logged, _ := os.ReadFile(log)
		g.Expect(logged).NotTo(BeEmpty())
		if drawn.Request == privateEncoding || drawn.Reply == privateEncoding {
			g.Expect(reading.Gaps).NotTo(BeEmpty())
			return
		}
		g.Expect(reading.Gaps).To(BeEmpty())
		g.Expect(logOf(g, reading.Steps)).To(ConsistOf(slices.Collect(strings.Lines(string(logged)))))
	})
}
