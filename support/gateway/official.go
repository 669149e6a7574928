package gateway

import (
	"context"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
)

// Official gives the client of A2A's own Go SDK, which speaks protocol 1.0 and knows nothing of KAOS's dialect.
// It goes through the gateway, whatever address the agent's card names.
func (a Agent) Official(ctx context.Context) (*a2aclient.Client, error) {
	endpoint := a2a.NewAgentInterface(a.url+"/", a2a.TransportProtocolJSONRPC)
	return a2aclient.NewFromEndpoints(ctx, []*a2a.AgentInterface{endpoint}, a2aclient.WithJSONRPCTransport(a.client))
}

// OfficialCard is the agent's card as that SDK reads it.
func (a Agent) OfficialCard(ctx context.Context) (*a2a.AgentCard, error) {
	return agentcard.NewResolver(a.client).Resolve(ctx, a.url+"/.well-known/agent.json")
}
