package reader

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
)

func TestEachReplyOfAModelHasItsPlaceAmongTheSteps(t *testing.T) {
	refused := toModel(chatPath, chatAbout("look", ""), body(`{"error": {"message": "Slow down."}}`))
	refused.Status = http.StatusTooManyRequests
	reading := read(
		toModel(chatPath, chatAbout("look", ""), body(chatCall("look"))),
		toShop(rpcCall(1, "look", ""), body(rpcResult(1, textResult("seen")))),
		refused,
		toModel(chatPath, chatAbout("look", ""), body(chatText("Done."))),
	)
	NewWithT(t).Expect(reading.Said).To(Equal([]checker.Said{
		{Line: report.Line{Kind: report.Reply, Agent: "desk"}},
		{Line: report.Line{Kind: report.Reply, Agent: "desk", Text: "Slow down.", Status: 429, Failed: true}, Before: 1},
		{Line: report.Line{Kind: report.Reply, Agent: "desk", Text: "Done."}, Before: 1},
	}))
}

func TestARequestComesFromTheOneToolThatWasRunningOrElseFromItsServer(t *testing.T) {
	call := func(id int, tool string) Exchange {
		x := toShop(rpcCall(id, tool, ""), body(rpcResult(id, textResult("done"))))
		x.Began, x.Replied = int64(id), 100
		return x
	}
	request := toBank("GET /rate", body(""))
	request.Caller, request.Status = "MCPServer.shop", http.StatusServiceUnavailable
	request.Began, request.Replied = 50, 60
	for caller, exchanges := range map[string][]Exchange{
		"look": {call(1, "look"), call(2, "look"), request},
		"shop": {call(1, "look"), call(2, "erase"), request},
	} {
		NewWithT(t).Expect(read(exchanges...).Steps).To(HaveExactElements(
			And(HaveField("Call.Caller", ""), HaveField("Call.Server", "shop")),
			HaveField("Call.Caller", ""),
			And(HaveField("Agent", "desk"), HaveField("Call.Caller", caller), HaveField("Call.Status", 503)),
		))
	}
}
