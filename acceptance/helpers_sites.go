package acceptance

import (
	"context"
	"fmt"
	"maps"

	. "github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// answers gives a site's replies with status 200 and these bodies.
func answers(bodies ...string) (replies []recorder.Answer) {
	for _, body := range bodies {
		replies = append(replies, recorder.Answer{JSON: body})
	}
	return replies
}

// The requests that a site gets when it plays a peer or a MemoryStore.
const (
	toPeer    = "POST /peer/"
	peersCard = "GET /peer/.well-known/agent.json"
	toRecall  = "POST /store/v1/recall"
	toWrite   = "POST /store/v1/write"
)

// a2aCard is the card of a peer that speaks A2A.
const a2aCard = `{"name": "Partner", "description": "Knows the weather.", "supportedProtocols": ["jsonrpc"],
	"skills": [{"id": "s", "name": "s", "description": ""}]}`

// ask is delegate for a peer that is known only by its name.
func ask(peer, task string) script.Reply { return delegate(gateway.Agent{Name: peer}, task) }

// withPeer scripts a site that plays an agent's peer "peer", which answers "Sunny.".
func withPeer(ctx context.Context, agent gateway.Agent, more recorder.Answers) recorder.Site {
	GinkgoHelper()
	site := recorder.Answers{peersCard: answers(a2aCard), toPeer: answers(`{"result": {"output": "Sunny."}}`)}
	maps.Copy(site, more)
	return suite.Site(ctx, agent.Name, site)
}

// completion is a model's whole reply, for a site that plays one.
func completion(text string) []recorder.Answer {
	return answers(fmt.Sprintf(`{"id": "1", "object": "chat.completion", "created": 1, "model": "scripted",
		"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": %q}}]}`, text))
}
