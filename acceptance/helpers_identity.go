package acceptance

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// identityOf is the name under which an agent calls others.
func identityOf(ctx context.Context, agent cluster.Ref) string {
	GinkgoHelper()
	env := must(agent.Env(ctx))
	return cmp.Or(env["AGENT_IDENTITY"], env["SECURITY_ACTOR"], "kaos://agent/"+agent.Name)
}

// claimsOf gives the claims of a JWT, and nothing for any other text.
func claimsOf(token string) json.RawMessage {
	parts := strings.Split(token, ".")
	if len(parts) < 2 {
		return nil
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		return nil
	}
	return claims
}

// peerHears has an agent delegate once, and gives the headers that its peer got.
func peerHears(ctx context.Context, agent gateway.Agent) map[string]string {
	GinkgoHelper()
	site := withPeer(ctx, agent, nil)
	Expect(resultsOf(ctx, agent, ask("peer", "Weather?"))).To(HaveExactElements("Sunny."))
	return must(site.Visits(ctx, toPeer))[0].Headers
}

// unsigned is a JWT with no signature. The agent reads its claims, and leaves checking it to the gateway.
func unsigned(claims string) string {
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".none"
}

// tokens gives a token endpoint's replies, one for each token. Each lasts that many seconds.
func tokens(lifetime float64, names ...string) (replies []recorder.Answer) {
	for _, name := range names {
		replies = append(replies, recorder.Answer{JSON: fmt.Sprintf(`{"access_token": %q, "expires_in": %v}`, name, lifetime)})
	}
	return replies
}

// bothWays gives a table an entry for the blocking calls of kaos_identity, and one for those that are awaited.
func bothWays() []TableEntry {
	return []TableEntry{Entry("when called", false), Entry("when awaited", true)}
}
