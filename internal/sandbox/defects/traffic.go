package defects

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

type trafficSeam = func(podnet.Call, podnet.Deliver, func()) (*http.Response, error)

var trafficDefects = []Defect{
	{
		Name: "tool-timeout-swallowed", Effect: "a tool's error becomes an empty success",
		About: "deadline contract", traffic: editReplies(isToolCall, func(message []byte) []byte {
			if !gjson.GetBytes(message, "result.isError").Bool() {
				return message
			}
			return set(set(set(message, "result.isError", `false`), "result.content.0.text", `""`), "result.structuredContent", `{"result":""}`)
		}),
	},
	{
		Name: "duplicate-effect", Effect: "an agent's tool call is delivered twice",
		About: "effects contract", traffic: deliverToolCallsTwice,
	},
	{
		Name: "iteration-budget-ignored", Effect: "maxIterations is lifted",
		About: "stops at maxIterations", traffic: liftBudget("maxIterations"),
	},
	{
		Name: "tool-budget-ignored", Effect: "maxToolCalls is lifted",
		About: "stops at maxToolCalls", traffic: liftBudget("maxToolCalls"),
	},
	{
		Name: "time-budget-ignored", Effect: "maxRuntimeSeconds is lifted",
		About: "stops at maxRuntimeSeconds", traffic: liftBudget("maxRuntimeSeconds"),
	},
	{
		Name: "cancel-ignored", Effect: "CancelTask says canceled, and the task goes on",
		About: "CancelTask stops", traffic: pretendToCancel,
	},
	{
		Name: "delegation-never-delivered", Effect: "a delegated task is answered without reaching the worker",
		About: "delegation", traffic: answerForWorker,
	},
	{
		Name: "sessions-share-memory", Effect: "every chat lands in one session",
		About: "storage contract|keeps sessions apart", traffic: editRequests(func(call podnet.Call) []byte {
			if call.From != "" || call.URL.Path != "/v1/chat/completions" {
				return call.Payload
			}
			call.Header.Del("X-Session-ID")
			return set(call.Payload, "session_id", `"everyone"`)
		}),
	},
	{
		Name: "tool-arguments-altered", Effect: "numbers in a tool call grow by one",
		About: "runs a tool call", traffic: editRequests(func(call podnet.Call) []byte {
			payload := call.Payload
			for name, value := range gjson.GetBytes(payload, "params.arguments").Map() {
				if isToolCall(call) && value.Type == gjson.Number {
					payload, _ = sjson.SetBytes(payload, "params.arguments."+name, value.Int()+1)
				}
			}
			return payload
		}),
	},
	{
		Name: "stream-cut-short", Effect: "a streamed answer loses its second half",
		About: "streams the same text", traffic: editReplies(isStream, func(chunk []byte) []byte {
			const path = "choices.0.delta.content"
			if text := []rune(gjson.GetBytes(chunk, path).String()); len(text) > 1 {
				chunk, _ = sjson.SetBytes(chunk, path, string(text[:len(text)/2]))
			}
			return chunk
		}),
	},
	{
		Name: "card-without-skills", Effect: "the agent card lists no skills",
		About: "skills", traffic: editReplies(
			func(call podnet.Call) bool { return call.URL.Path == "/.well-known/agent.json" },
			func(card []byte) []byte { return set(card, "skills", `[]`) }),
	},
	{
		Name: "principal-lost", Effect: "an agent's calls lose the caller's principal",
		About: "passes the caller's principal", traffic: func(call podnet.Call, deliver podnet.Deliver, trigger func()) (*http.Response, error) {
			if call.From != "" && call.Header.Get("X-Principal") != "" {
				call.Header.Del("X-Principal")
				trigger()
			}
			return deliver(call)
		},
	},
	{
		Name: "wrong-chunk-object", Effect: "a streamed chunk calls itself a whole completion",
		About: "streams chunks with every field", traffic: editReplies(isStream, func(chunk []byte) []byte { return setIfPresent(chunk, "object", `"chat.completion"`) }),
	},
	{
		Name: "tool-budget-off-by-one", Effect: "maxToolCalls allows one more",
		About: "maxToolCalls ends the task", traffic: editRequests(func(call podnet.Call) []byte {
			const path = "params.configuration.budgets.maxToolCalls"
			return setIfPresent(call.Payload, path, fmt.Sprint(gjson.GetBytes(call.Payload, path).Int()+1))
		}),
	},
	{
		Name: "wrong-error-code", Effect: "every JSON-RPC error is an internal error",
		About: "JSON-RPC error", traffic: editReplies(
			func(call podnet.Call) bool { return call.URL.Path == "/" },
			func(reply []byte) []byte { return setIfPresent(reply, "error.code", `-32603`) }),
	},
}

func method(call podnet.Call) string { return gjson.GetBytes(call.Payload, "method").String() }

func isToolCall(call podnet.Call) bool { return call.From != "" && method(call) == "tools/call" }

func isStream(call podnet.Call) bool { return gjson.GetBytes(call.Payload, "stream").Bool() }

func set(document []byte, path, raw string) []byte {
	changed, _ := sjson.SetRawBytes(document, path, []byte(raw)) // the paths are constants
	return changed
}

func setIfPresent(document []byte, path, raw string) []byte {
	if !gjson.GetBytes(document, path).Exists() {
		return document
	}
	return set(document, path, raw)
}

func editRequests(edit func(podnet.Call) []byte) trafficSeam {
	return func(call podnet.Call, deliver podnet.Deliver, trigger func()) (*http.Response, error) {
		if edited := edit(call); !bytes.Equal(edited, call.Payload) {
			trigger()
			call.Payload = edited
		}
		return deliver(call)
	}
}

// jsonLine finds a JSON object that is a whole body, or the data of a server-sent event.
var jsonLine = regexp.MustCompile(`\{.*\}`)

func editReplies(affects func(podnet.Call) bool, edit func(message []byte) []byte) trafficSeam {
	return func(call podnet.Call, deliver podnet.Deliver, trigger func()) (*http.Response, error) {
		response, err := deliver(call)
		if err != nil || !affects(call) {
			return response, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		edited := jsonLine.ReplaceAllFunc(body, func(message []byte) []byte { return edit(bytes.Clone(message)) })
		if !bytes.Equal(edited, body) {
			trigger()
		}
		response.Header.Del("Content-Length")
		return reply(response.StatusCode, response.Header, edited), err
	}
}

func reply(status int, header http.Header, body []byte) *http.Response {
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: -1}
}

func liftBudget(name string) trafficSeam {
	return editRequests(func(call podnet.Call) []byte {
		return setIfPresent(call.Payload, "params.configuration.budgets."+name, `0`)
	})
}

func deliverToolCallsTwice(call podnet.Call, deliver podnet.Deliver, trigger func()) (*http.Response, error) {
	if isToolCall(call) {
		if first, err := deliver(call); err == nil {
			_, _ = io.Copy(io.Discard, first.Body)
			_ = first.Body.Close()
			trigger()
		}
	}
	return deliver(call)
}

func pretendToCancel(call podnet.Call, deliver podnet.Deliver, trigger func()) (*http.Response, error) {
	if method(call) != "CancelTask" {
		return deliver(call)
	}
	call.Payload = set(call.Payload, "method", `"GetTask"`)
	return editReplies(func(podnet.Call) bool { return true }, func(task []byte) []byte {
		return setIfPresent(setIfPresent(task, "result.status.state", `"canceled"`), "result.status.message", `"Canceled by request"`)
	})(call, deliver, trigger)
}

func answerForWorker(call podnet.Call, deliver podnet.Deliver, trigger func()) (*http.Response, error) {
	if call.From == "" || method(call) != "SendMessage" {
		return deliver(call)
	}
	trigger()
	const task = `{"jsonrpc":"2.0","result":{"id":"task_0","status":{"state":"completed"},` +
		`"history":[{"role":"agent","parts":[{"type":"text","text":"Done."}]}]}}`
	body := set([]byte(task), "id", gjson.GetBytes(call.Payload, "id").Raw)
	return reply(http.StatusOK, http.Header{"Content-Type": {"application/json"}}, body), nil
}
