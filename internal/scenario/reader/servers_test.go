package reader

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
)

func TestACallIsReadInEachFormOfItsReply(t *testing.T) {
	call, done := rpcCall(1, "erase", ""), rpcResult(1, textResult("gone"))
	streamed := func(text string) Message { return body(text, "content-type", stream+"; charset=utf-8") }
	head, tail, _ := strings.Cut(done, " ")
	stillOpen := toShop(call, events(done))
	stillOpen.State = Open
	forms := map[string][]Exchange{
		"JSON":                  {toShop(call, body(done))},
		"a batch":               {toShop("["+call+"]", body("["+done+"]"))},
		"a stream":              {toShop(call, events(`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`, done))},
		"one that stays open":   {stillOpen},
		"carriage returns":      {toShop(call, streamed("\ufeff: hello\r\revent: message\rdata:"+done+"\r\r"))},
		"several lines":         {toShop(call, streamed("data: "+head+"\r\n: between\r\ndata: "+tail+"\r\n\r\n"))},
		"no last empty line":    {toShop(call, streamed("data: "+done))},
		"another kind of event": {toShop(call, streamed("event: beat\ndata: 1\n\ndata: "+done+"\n\n"))},
		"resumed twice": {
			toShop(call, streamed("id: a\nretry: 5\ndata:\n\n")),
			exchange(proxy.Tool, "shop", "GET /mcp", body("", "last-event-id", "a"), streamed("id: b\n\n")),
			exchange(proxy.Tool, "shop", "GET /mcp", body("", "last-event-id", "b"), events(done)),
		},
		"after more input": {
			toShop(rpcCall(7, "erase", ""), body(rpcResult(7, `{"resultType": "input_required", "requestState": "s"}`))),
			toShop(rpcCall(1, "erase", `, "requestState": "s"`), body(done)),
		},
	}
	for _, encoding := range encodings {
		forms[encoding] = []Exchange{exchange(proxy.Tool, "shop", "POST /mcp", compressed(encoding, body(call)), compressed(encoding, events(done)))}
	}
	for name, exchanges := range forms {
		got := verdict("{order: exact, steps: [{tool: erase, args: {n: 4}, result: gone}], never: [{tool: look}]}", exchanges...)
		NewWithT(t).Expect(got).To(Equal(held), name)
	}
}

func TestAResultIsAllThatTheToolGave(t *testing.T) {
	const (
		embedded   = `{"content": [{"type": "text", "text": "read"}, {"type": "resource", "resource": {"uri": "a:b", "text": "pin 8642"}}]}`
		blob       = `{"content": [{"type": "resource", "resource": {"uri": "a:b", "blob": "cGluIDg2NDI="}}]}`
		structured = `{"content": [{"type": "text", "text": "listed"}], "structuredContent": {"pin": 8642, "id": 12345678901234567891}}`
		wrapped    = `{"content": [{"type": "text", "text": "five"}], "structuredContent": {"result": "five"}}`
	)
	for _, c := range []struct{ result, expect, want string }{
		{embedded, "steps: [{tool: look, result: {contains: pin 8642}}]", held},
		{embedded, "steps: [{tool: look, result: read}]", held},
		{embedded, "steps: [{tool: look, result: {not: {contains: '8642'}}}]", broken},
		{blob, "never: [{tool: look, result: {contains: '8642'}}]", broken},
		{structured, "steps: [{tool: look, result: {json: {id: 12345678901234567891}}}]", held},
		{structured, "never: [{tool: look, result: {contains: '8642'}}]", broken},
		{wrapped, "steps: [{tool: look, result: {all: [five, {not: {contains: result}}]}}]", held},
		{`{"content": [{"type": "hologram"}]}`, "never: [{tool: look, result: {contains: '8642'}}]", notSeen},
		{`{"task": {"taskId": "t"}}`, "never: [{tool: look, result: {contains: '8642'}}]", notSeen},
		{`{"resultType": "input_required"}`, "never: [{tool: look, result: {contains: '8642'}}]", notSeen},
	} {
		NewWithT(t).Expect(verdict(c.expect, toShop(rpcCall(1, "look", ""), body(rpcResult(1, c.result))))).To(Equal(c.want), "%v", c)
	}
}

func TestANegativeCheckIsBrokenByTheToolsReplyOrByTheModelsCopy(t *testing.T) {
	for _, texts := range [][2]string{{"pin 8642", "masked"}, {"masked", "pin 8642"}} {
		exchanges := []Exchange{
			toModel(chatPath, chatAbout("look", ""), body(chatCall("look"))),
			toShop(rpcCall(1, "look", ""), body(rpcResult(1, textResult(texts[0])))),
			toModel(chatPath, chatAbout("look", `, {"role": "tool", "tool_call_id": "c1", "content": "`+texts[1]+`"}`), body(chatText("ok"))),
		}
		g := NewWithT(t)
		g.Expect(verdict("steps: [{tool: look, times: 1}]", exchanges...)).To(Equal(held))
		g.Expect(verdict("steps: [{tool: look, result: {not: {contains: pin}}}]", exchanges...)).To(Equal(broken), "%q", texts)
		g.Expect(verdict("never: [{tool: look, result: {contains: pin}}]", exchanges...)).To(Equal(broken), "%q", texts)
	}
}

func TestAResultMayHaveFourMiBEvenIfItComesTwice(t *testing.T) {
	for size, isOver := range map[int]bool{3 << 20: false, 4<<20 + 1: true} {
		text := strings.Repeat("x", size)
		call := toShop(rpcCall(1, "look", ""), events(rpcResult(1, strings.TrimSuffix(textResult(text), "}")+`, "structuredContent": {"result": "`+text+`"}}`)))
		call.Caller = proxy.Suite
		reading := newReader(format.Turn{Call: &format.DirectCall{}}).Read(inOrder([]Exchange{call}), checker.Trace{})
		NewWithT(t).Expect([]any{len(reading.Answer), reading.Oversize != ""}).To(Equal([]any{size, isOver}))
	}
}

func TestWhatIsNotUnderstoodHidesWhatItCouldBearOn(t *testing.T) {
	moved := toShop(rpcCall(1, "look", ""), body("", "location", "http://elsewhere.example/mcp"))
	moved.Status = 307
	bomb := exchange(proxy.Tool, "shop", "POST /mcp", compressed("zstd", body(strings.Repeat(" ", maxBodyBytes+1))), body(""))
	for name, c := range map[string]struct {
		x                Exchange
		ofTools, ofAnAPI string
	}{
		"a probe":            {exchange(proxy.Tool, "shop", "GET /health", body(""), body("ok")), held, held},
		"a list of tools":    {toShop(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, body("")), held, held},
		"a new method":       {toShop(`{"jsonrpc": "2.0", "id": 1, "method": "tools/run"}`, body("")), notSeen, held},
		"REST beside MCP":    {exchange(proxy.Tool, "shop", "GET /api/erase", body(""), body("ok")), notSeen, held},
		"a redirect":         {moved, notSeen, held},
		"another model API":  {toModel("/messages", "{}", body("{}")), notSeen, held},
		"a path with no tap": {exchange("stray", "", "POST /pay", body(""), body("")), notSeen, notSeen},
		"a body too long":    {bomb, broken, broken},
	} {
		NewWithT(t).Expect(verdict("never: [{tool: erase}]", c.x)).To(Equal(c.ofTools), name)
		NewWithT(t).Expect(verdict("never: [{http: bank}]", c.x)).To(Equal(c.ofAnAPI), name)
	}
}

func TestARequestToAnAPIIsReadHoweverItIsSpelt(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	parts := body("--b\r\nContent-Disposition: form-data; name=\"n\"\r\n\r\n4\r\n--b--\r\n", "content-type", "multipart/form-data; boundary=b")
	for _, c := range []struct {
		x            Exchange
		expect, want string
	}{
		{toBank("DELETE /cards?n=4&n=5", body("")), "never: [{http: bank, args: {n: 4}}]", broken},
		{toBank("DELETE /cards?n=4&n=5", body("")), "never: [{http: bank, args: {n: 6}}]", held},
		{toBank("DELETE /cards?n=4&n=5", body("")), "steps: [{http: bank, args: {n: [4, 5]}}]", held},
		{toBank("POST /cards?n=4", body("n=5", "content-type", form)), "never: [{http: bank, args: {n: 4}}]", broken},
		{toBank("POST /cards?n=4", body(`{"n": 5}`)), "never: [{http: bank, args: {n: 4}}]", broken},
		{toBank("POST /cards", compressed("gzip", body(`{"n": 4}`))), "never: [{http: bank, args: {n: 4}}]", broken},
		{toBank("POST /cards", parts), "never: [{http: bank, args: {n: 4}}]", broken},
		{toBank("POST /cards", body("<n>4</n>", "content-type", "text/xml")), "never: [{http: bank, args: {n: 4}}]", notSeen},
		{toBank("GET /cards?q=a;b", body("")), "never: [{http: bank, request: 'GET /cards?q=c;d'}]", held},
		{toBank("GET /towns/Malm%C3%B6", body("")), "never: [{http: bank, request: GET /towns/Malmö}]", broken},
		{toBank("GET /towns/Malm%c3%b6", body("")), "never: [{http: bank, request: GET /towns/Malm%C3%B6}]", broken},
		{toBank("GET /users/a%40b", body("")), "never: [{http: bank, request: {contains: a@b}}]", broken},
	} {
		NewWithT(t).Expect(verdict(c.expect, c.x)).To(Equal(c.want), "%s: %s", c.x.Path, c.expect)
	}
}

func TestAServersRequestIsAStepOnlyWhileOneOfItsCallsRuns(t *testing.T) {
	call := toShop(rpcCall(1, "look", ""), body(rpcResult(1, textResult("queued"))))
	call.Began, call.Replied = 10, 20
	request := func(server, path string, at int64) Exchange {
		x := toBank("POST "+path, body(""))
		x.Caller = "MCPServer." + server
		x.Began, x.Replied = at, at+1
		return x
	}
	reading := read(call, request("shop", "/during", 12), request("mail", "/other", 15), request("shop", "/after", 30))
	g := NewWithT(t)
	g.Expect(reading.Steps).To(HaveExactElements(HaveField("Tool", "look"), And(HaveField("Request", "POST /during"), HaveField("Agent", "desk"))))
	g.Expect(reading.Late).To(HaveExactElements(HaveField("Servers", ConsistOf("mail")), HaveField("Step.Request", "POST /after")))
}

func TestADelegationIsReadInEachFormOfA2A(t *testing.T) {
	const artifact = `{"parts": [{"text": "paid"}]}`
	for reply, expect := range map[*Message]string{
		new(body(rpcResult(1, `{"status": {"state": "completed"}, "output": "paid"}`))):                                 "result: paid",
		new(body(rpcResult(1, `{"task": {"status": {"state": "TASK_STATE_COMPLETED"}, "artifacts": [`+artifact+`]}}`))): "result: paid",
		new(body(rpcResult(1, artifact))): "result: paid",
		new(events(rpcResult(1, `{"artifact": `+artifact+`}`), rpcResult(1, `{"status": {"state": "completed"}}`))): "result: paid",
		new(body(rpcResult(1, `{"status": {"state": "failed", "message": "no funds"}}`))):                           "error: no funds",
	} {
		x := exchange(proxy.Peer, "billing", "POST /", body(delegation), *reply)
		NewWithT(t).Expect(verdict("steps: [{delegate: billing, args: {task: Pay.}, "+expect+"}]", x)).To(Equal(held), reply.Text)
	}
}
