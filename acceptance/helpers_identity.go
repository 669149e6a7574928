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

// claimsOf reads a JWT. They are empty for anything else.
func claimsOf(token string) json.RawMessage {
	claims, _ := base64.RawURLEncoding.DecodeString(append(strings.Split(token, "."), "")[1])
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
