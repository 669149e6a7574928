package evidence

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
)

func TestAnExchangeNamesTheLayerThatAnswered(t *testing.T) {
	for exchange, want := range map[trace.Exchange]string{
		{Path: "/ns/agent/a/health", Status: 500}: failure.InAgent,
		{Path: "/ns/mcp/a/mcp", Status: 200}:      failure.InTool,
		{Path: "/ns/modelapi/a/v1", Status: 400}:  failure.InModel,
		{Path: "/ns/agent/a/health", Status: 503}: failure.InRoute,
		{Path: "/ns/agent/a/health", Status: 404}: failure.InRoute,
		{Path: "/ns/agent/a/", Error: "refused"}:  failure.InRoute,
	} {
		NewWithT(t).Expect(LayerBehind(exchange)).To(Equal(want), "%v", exchange)
	}
}
