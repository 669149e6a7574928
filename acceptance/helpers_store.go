package acceptance

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

var (
	ofAStore        = []any{Label("mcp", "memory-store"), needsStores, needsMemory}
	ofAStoresClient = []any{Label("multi-agent", "agent-memory"), needsMemory}
)

// words is a text of that many tokens.
func words(word string, count int) string { return strings.TrimSpace(strings.Repeat(word+" ", count)) }

func someone() gateway.Owner {
	return gateway.Owner{Principal: suite.Unique("user"), Agent: suite.Unique("agent"), Session: suite.Unique("session")}
}

// remember pushes facts out of a window of that many turns, and waits until they are kept.
func remember(ctx context.Context, store gateway.Store, window int, owner gateway.Owner, facts ...string) {
	GinkgoHelper()
	Expect(store.Write(ctx, gateway.Turns(owner, slices.Concat(facts, slices.Repeat([]string{"so"}, window))...))).
		To(Answer(http.StatusAccepted))
	// Each fact is embedded and stored in turn, so a hundred take as long as a pod's start.
	Eventually(ctx, store.Facts).WithArguments(owner.At("agent")).WithTimeout(suite.Limits().Ready).
		WithPolling(timeouts.Poll * time.Duration(1+len(facts)/10)).Should(ContainElements(facts))
}
