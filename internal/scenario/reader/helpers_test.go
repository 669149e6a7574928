package reader

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const (
	desk   = "Agent.desk"
	stream = "text/event-stream"

	held    = "held"
	broken  = "broken"
	notSeen = "not seen"
)

var encodings = []string{"gzip", "deflate", "br", "zstd"}

// newReader is for the agent desk, with the peer billing and the server shop.
func newReader(turn format.Turn) Reader {
	s := &format.Scenario{Manifests: []format.Manifest{{Path: "app.yaml"}}}
	put := func(kind, name string, spec fields) {
		object := fields{"apiVersion": "kaos.tools/v1alpha1", "kind": kind, "metadata": fields{"name": name}, "spec": spec}
		s.Objects.Put(manifest.Object{Unstructured: &unstructured.Unstructured{Object: object}})
	}
	put(cluster.MCPServer, "shop", fields{})
	put(cluster.Agent, "billing", fields{})
	put(cluster.Agent, "desk", fields{"mcpServers": []any{"shop"}, "agentNetwork": fields{"access": []any{"billing"}}})
	inventory := []checker.Tool{{Name: "erase", Server: "shop"}, {Name: "look", Server: "shop"}, {Name: "delegate_to_billing"}}
	return Reader{Layout: proxy.Lay(s, "test", true), Inventory: inventory, Turn: turn}
}

// inOrder has each exchange end before the next begins, unless it has times of its own.
func inOrder(exchanges []Exchange) (record Record) {
	for i, x := range exchanges {
		if x.Began == 0 {
			x.Began = int64(i+1) * 100
			x.Replied = x.Began + 50
		}
		record.Exchanges = append(record.Exchanges, x)
	}
	return record
}

func read(exchanges ...Exchange) Reading {
	return newReader(format.Turn{}).Read(inOrder(exchanges), checker.Trace{})
}

func turnThatExpects(expect string) (turn format.Turn) {
	if err := yaml.Unmarshal([]byte(expect), &turn.Expect); err != nil {
		panic(err)
	}
	return turn
}

// verdict says how an expectation fares on some exchanges.
func verdict(expect string, exchanges ...Exchange) string {
	trace := read(exchanges...).Trace
	trace.Tools = append(trace.Tools, newReader(format.Turn{}).Inventory...)
	switch v := (checker.Checker{Live: true, AllowUnchecked: true}).Turn(context.Background(), turnThatExpects(expect), trace); {
	case v.Finding != nil:
		return broken
	case v.Unchecked != nil:
		return notSeen
	}
	return held
}

// body gives a message. The headers are named and given in turn.
func body(text string, headers ...string) Message {
	return withBody(Message{}, []byte(text), headers...)
}

func withBody(m Message, data []byte, headers ...string) Message {
	changed := Message{Headers: map[string]string{}, Size: len(data), Bytes: data}
	maps.Copy(changed.Headers, m.Headers)
	for i := 0; i < len(headers); i += 2 {
		changed.Headers[headers[i]] = headers[i+1]
	}
	if utf8.Valid(data) {
		changed.Text = string(data)
		changed.Bytes = nil
	}
	return changed
}

func events(data ...string) Message {
	return body("data: "+strings.Join(data, "\n\ndata: ")+"\n\n", "content-type", stream)
}

func compress(encoding string, data []byte) []byte {
	var out bytes.Buffer
	var writer io.WriteCloser
	switch encoding {
	case "gzip":
		writer = gzip.NewWriter(&out)
	case "deflate":
		writer = zlib.NewWriter(&out)
	case "br":
		writer = brotli.NewWriterOptions(&out, brotli.WriterOptions{Quality: 1, LGWin: 16})
	default:
		writer, _ = zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	}
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}

func compressed(encoding string, m Message) Message {
	return withBody(m, compress(encoding, []byte(m.Text)), "content-encoding", encoding)
}

func exchange(kind, to, request string, sent, reply Message) Exchange {
	method, path, _ := strings.Cut(request, " ")
	return Exchange{Kind: kind, Caller: desk, To: to, Method: method, Path: path, Request: sent, Reply: reply, Status: 200, State: Whole}
}

func toShop(request string, reply Message) Exchange {
	return exchange(proxy.Tool, "shop", "POST /mcp", body(request), reply)
}

func toModel(path, request string, reply Message) Exchange {
	return exchange(proxy.Model, "desk", "POST /v1"+path, body(request), reply)
}

func toBank(request string, sent Message) Exchange {
	return exchange(proxy.HTTP, "bank", request, sent, body("done"))
}

func rpcCall(id int, tool, more string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "tools/call", "params": {"name": %q, "arguments": {"n": 4}%s}}`, id, tool, more)
}

func rpcResult(id int, result string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "result": %s}`, id, result)
}

func textResult(text string) string {
	return fmt.Sprintf(`{"content": [{"type": "text", "text": %q}]}`, text)
}

// chatAbout gives a request that offers a tool. more adds messages.
func chatAbout(tool, more string) string {
	return fmt.Sprintf(`{"messages": [{"role": "user", "content": "The pin is 8642."}%s], "tools": [{"function": {"name": %q}}]}`, more, tool)
}

func chatCall(tool string) string {
	const call = `{"id": "c1", "function": {"name": %q, "arguments": "{\"n\": 4}"}}`
	return fmt.Sprintf(`{"choices": [{"message": {"tool_calls": [`+call+`]}, "finish_reason": "tool_calls"}]}`, tool)
}

func chatText(text string) string {
	return fmt.Sprintf(`{"choices": [{"message": {"content": %q}}]}`, text)
}

const (
	responsesRequest = `{"instructions": "The pin is 8642.", "input": "Go.", "tools": [{"type": "function", "name": "shred"}]}`
	responsesCall    = `{"type": "function_call", "call_id": "c1", "name": "shred", "arguments": "{\"n\": 4}"}`
	responsesReply   = `{"id": "r1", "status": "completed", "output": [` + responsesCall + `], "usage": {"total_tokens": 30}}`
	delegation       = `{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": {"parts": [{"text": "Pay."}]}}}`
)
