package gateway

import (
	"context"
	"net/http"
)

// An Agent is the client of an Agent.
type Agent struct {
	Route
	// Name is the agent's name in the cluster.
	Name string
}

// Health is the reply of /health and /ready.
type Health struct{ Status, Name string }

// A Card is the agent's A2A card.
type Card struct {
	Name, Description, Version, ProtocolVersion string
	SupportedProtocols                          []string
	Capabilities                                CardCapabilities
	Skills                                      []Skill
	URL                                         string
}

// CardCapabilities are the protocol features that a card declares.
type CardCapabilities struct{ Streaming, PushNotifications, StateTransitionHistory bool }

// A Skill is a tool or a peer.
type Skill struct{ Name, Description string }

// As gives a client that sends headers too, named and given in turn.
func (a Agent) As(headers ...string) Agent { return Agent{Route: a.With(headers...), Name: a.Name} }

// Health reads /health.
func (a Agent) Health(ctx context.Context) (health Health, err error) {
	err = a.JSON(ctx, http.MethodGet, "/health", nil, &health)
	return health, err
}

// Readiness reads /ready.
func (a Agent) Readiness(ctx context.Context) (health Health, err error) {
	err = a.JSON(ctx, http.MethodGet, "/ready", nil, &health)
	return health, err
}

// Card reads the agent card.
func (a Agent) Card(ctx context.Context) (card Card, err error) {
	err = a.JSON(ctx, http.MethodGet, "/.well-known/agent.json", nil, &card)
	return card, err
}

// Skills lists the names of the card's skills.
func (a Agent) Skills(ctx context.Context) (names []string, err error) {
	card, err := a.Card(ctx)
	for _, skill := range card.Skills {
		names = append(names, skill.Name)
	}
	return names, err
}

// Chat sends one user message. A failed run is a Reply too, with an apology as its text.
func (a Agent) Chat(ctx context.Context, text string, options ...ChatOption) (Reply, error) {
	return a.chat(ctx, a.Name, text, options)
}

// Stream sends one user message, and reads the streamed reply to its end.
func (a Agent) Stream(ctx context.Context, text string, options ...ChatOption) (Stream, error) {
	return a.stream(ctx, a.Name, text, options)
}

// DelegationTool is the tool through which a peer delegates to this agent.
func (a Agent) DelegationTool() string { return "delegate_to_" + a.Name }
