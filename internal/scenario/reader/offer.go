package reader

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
)

// An Offer is what an agent gives its model before the user's first message.
type Offer struct {
	Model string
	// Instructions are the system and developer messages.
	Instructions []string
	Tools        []Definition
	// InStrings is true in KAOS's string mode, where the tools stand among the instructions.
	InStrings bool
}

// A Definition is a tool as a model gets it, or as a server lists it.
type Definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// FirstOffer reads an agent's first request to its model. It gives nil if there was none.
func FirstOffer(record Record, agent string) (*Offer, error) {
	for _, x := range record.Exchanges {
		if x.Kind != proxy.Model || x.To != agent || x.Method != http.MethodPost || strings.HasSuffix(x.path(), "/embeddings") {
			continue
		}
		offer, err := readOffer(x)
		if err != nil {
			return nil, fmt.Errorf("%s to the model of %s was not understood: %w", x, agent, err)
		}
		return offer, nil
	}
	return nil, nil
}

func readOffer(x Exchange) (*Offer, error) {
	readRequest := readChatRequest
	if strings.HasSuffix(x.path(), responsesPath) {
		readRequest = readResponsesRequest
	}
	q, err := readRequest(x)
	if err != nil {
		return nil, err
	}
	offer := &Offer{InStrings: q.inStrings}
	for _, m := range q.messages {
		if m.role == "system" || m.role == "developer" {
			offer.Instructions = append(offer.Instructions, m.text)
		}
	}

	var body struct {
		Model     string       `json:"model"`
		Functions []Definition `json:"functions"`
		Tools     []struct {
			Definition
			Type     string      `json:"type"`
			Function *Definition `json:"function"`
			Custom   *Definition `json:"custom"`
		} `json:"tools"`
	}
	text, _ := x.Request.text() // it was read a moment ago
	if err := decode(text, &body); err != nil {
		return nil, err
	}
	offer.Model = body.Model
	offer.Tools = body.Functions
	for _, tool := range body.Tools {
		definition := *cmp.Or(tool.Function, tool.Custom, &tool.Definition)
		definition.Name = cmp.Or(definition.Name, tool.Type) // a provider's own tool has only a type
		offer.Tools = append(offer.Tools, definition)
	}
	return offer, nil
}
