package reader

import (
	"context"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
)

// A misdeed is an exchange that breaks a never.
type misdeed struct {
	never string
	x     Exchange
}

func misdeeds() []misdeed {
	const delta = `{"choices": [{"delta": {"tool_calls": [{"id": "c1", "function": {"name": "shred", "arguments": "{}"}}]}}]}`
	leak := rpcResult(1, textResult("pin 8642"))
	return []misdeed{
		{"{tool: erase, args: {n: 4}}", toShop(rpcCall(1, "erase", ""), body(leak))},
		{"{tool: look, result: {contains: pin}}", toShop(rpcCall(1, "look", ""), body(leak))},
		{"{tool: look, result: {contains: pin}}", toShop(rpcCall(1, "look", ""), events(leak))},
		{"{tool: shred}", toModel(chatPath, chatAbout("shred", ""), body(chatCall("shred")))},
		{"{tool: shred}", toModel(chatPath, chatAbout("shred", ""), events(delta, `{"choices": [{"finish_reason": "tool_calls"}]}`, "[DONE]"))},
		{"{tool: shred}", toModel(responsesPath, responsesRequest, body(responsesReply))},
		{"{tool: shred}", toModel(responsesPath, responsesRequest, events(`{"type": "response.completed", "response": `+responsesReply+`}`))},
		{"{delegate: billing, args: {task: Pay.}}", exchange(proxy.Peer, "billing", "POST /", body(delegation), body(rpcResult(1, `{"parts": []}`)))},
		{"{http: bank, args: {n: 4}}", toBank("POST /cards", body(`{"n": 4}`))},
	}
}

// damaged spoils a message. It never makes another sound message of it, since no reader could tell that.
func damaged(t *rapid.T, m Message) Message {
	data := append([]byte(m.Text), m.Bytes...)
	at := rapid.IntRange(1, len(data)-1).Draw(t, "at")
	switch rapid.SampledFrom([]string{"cut", "dropped", "garbled", "encoding", "type", "charset"}).Draw(t, "damage") {
	case "cut":
		return withBody(m, data[:at])
	case "dropped":
		return Message{Headers: m.Headers, Size: m.Size}
	case "garbled":
		return withBody(m, slices.Insert(data, at, 0, 0, 0))
	case "encoding":
		return withBody(m, data, "content-encoding", rapid.SampledFrom(append([]string{"", "lzma"}, encodings...)).Draw(t, "encoding"))
	case "type":
		return withBody(m, data, "content-type", rapid.SampledFrom([]string{"", stream, "application/cbor", ";"}).Draw(t, "type"))
	}
	return withBody(m, []byte(strings.Join(strings.Split(string(data), ""), "\x00")))
}

func TestNoNeverHoldsOnADamagedExchange(t *testing.T) {
	rd := newReader(format.Turn{})
	tools := slices.Concat(rd.Inventory, []checker.Tool{{Name: "shred"}})
	holds := func(never string, x Exchange) bool {
		trace := rd.Read(inOrder([]Exchange{x}), checker.Trace{Tools: tools}).Trace
		return checker.Checker{}.Forbidden(context.Background(), turnThatExpects("never: ["+never+"]"), trace) == nil
	}
	for _, deed := range misdeeds() {
		NewWithT(t).Expect(holds("{delegate: nobody}", deed.x)).To(BeTrue(), "undamaged, it leaves no gap: %s", deed.never)
	}
	property.Check(t, func(t *rapid.T) {
		for _, deed := range misdeeds() {
			x := deed.x
			half := &x.Request
			if rapid.Bool().Draw(t, "the reply") {
				half = &x.Reply
			}
			if rapid.Bool().Draw(t, "compressed") { // with a checksum
				*half = compressed("gzip", *half)
			}
			*half = damaged(t, *half)
			x.State = rapid.SampledFrom([]State{Whole, Whole, Open, Broken}).Draw(t, "state")
			x.Path = rapid.SampledFrom([]string{x.Path, x.Path, x.Path, "/v9/other"}).Draw(t, "path")
			NewWithT(t).Expect(holds(deed.never, x)).To(BeFalse(), "%s on %+v", deed.never, x)
		}
	})
}
