package gateway

import (
	"context"
	"net/http"
)

// A Model is the client of a ModelAPI.
type Model struct{ Route }

// Models lists the ids that the ModelAPI offers.
func (m Model) Models(ctx context.Context) (ids []string, err error) {
	var list struct{ Data []struct{ ID string } }
	err = m.JSON(ctx, http.MethodGet, "/v1/models", nil, &list)
	for _, model := range list.Data {
		ids = append(ids, model.ID)
	}
	return ids, err
}

// Chat sends one user message.
func (m Model) Chat(ctx context.Context, model, text string, options ...ChatOption) (Reply, error) {
	return m.chat(ctx, model, text, options)
}

// Stream sends one user message, and reads the streamed reply to its end.
func (m Model) Stream(ctx context.Context, model, text string) (Stream, error) {
	return m.stream(ctx, model, text, nil)
}
