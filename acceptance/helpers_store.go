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

// These mark the specs about a MemoryStore, and those about how an agent calls one.
var (
	ofAStore        = []any{Label("mcp", "memory-store"), needsStores, needsMemory}
	ofAStoresClient = []any{Label("multi-agent", "agent-memory"), needsMemory}
)

// words is a text of that many tokens.
func words(word string, count int) string { return strings.TrimSpace(strings.Repeat(word+" ", count)) }

// someone is a new user, with an agent and a session of their own.
func someone() gateway.Owner {
	return gateway.Owner{Principal: suite.Unique("user"), Agent: suite.Unique("agent"), Session: suite.Unique("session")}
}

// remember pushes facts out of a window of that many turns, and waits until they are kept.
func remember(ctx context.Context, store gateway.Store, window int, owner gateway.Owner, facts ...string) {
	GinkgoHelper()
	filler := slices.Repeat([]string{"so"}, window)
	turns := gateway.Turns(owner, slices.Concat(facts, filler)...)
	Expect(store.Write(ctx, turns)).To(Answer(http.StatusAccepted))

	// Each fact is embedded and stored in turn, so a hundred take as long as a pod's start.
	pause := timeouts.Poll * time.Duration(1+len(facts)/10)
	Eventually(ctx, store.Facts).WithArguments(owner.At("agent")).WithTimeout(suite.Limits().Ready).WithPolling(pause).
		Should(ContainElements(facts))
}
