package gateway

import (
	"context"
	"net/http"
	"slices"
)

// A Store is the client of a MemoryStore.
type Store struct{ Route }

// An Owner says whose a turn or a fact is. With a Level it is a scope to read or forget.
type Owner struct {
	Level     string `json:"level,omitempty"`
	Principal string `json:"principal,omitempty"`
	Agent     string `json:"agent_client_id,omitempty"`
	Session   string `json:"session_id,omitempty"`
}

// At gives the owner's scope at a level: session, agent, user or store.
func (o Owner) At(level string) Owner {
	o.Level = level
	return o
}

// Turns gives the parameters of a write of user turns, which become facts word for word once they leave the window.
func Turns(owner Owner, texts ...string) Params {
	turns := []Params{}
	for _, text := range texts {
		turns = append(turns, Params{"role": "user", "content": text})
	}
	return Params{"attribution": owner, "turns": turns, "infer": false}
}

// Write adds turns.
func (s Store) Write(ctx context.Context, turns Params) (Response, error) {
	return s.Post(ctx, "/v1/write", turns)
}

// Forget erases a scope.
func (s Store) Forget(ctx context.Context, scope Owner) (Response, error) {
	return s.Post(ctx, "/v1/forget", Params{"scope": scope})
}

// Memories are all that a scope holds.
type Memories struct {
	// Facts are sorted.
	Facts, Window []string
	Summary       string
}

// List reads a scope. It has a window and a summary only if it names a session.
func (s Store) List(ctx context.Context, scope Owner) (memories Memories, err error) {
	var listed struct {
		Long   struct{ Facts []struct{ Memory string } } `json:"long_term"`
		Medium struct{ Summary string }                  `json:"medium_term"`
		Short  struct{ Window [][2]string }              `json:"short_term"`
	}
	err = s.JSON(ctx, http.MethodPost, "/v1/list", Params{"scope": scope}, &listed)
	for _, fact := range listed.Long.Facts {
		memories.Facts = append(memories.Facts, fact.Memory)
	}
	for _, turn := range listed.Short.Window {
		memories.Window = append(memories.Window, turn[1])
	}
	slices.Sort(memories.Facts)
	memories.Summary = listed.Medium.Summary
	return memories, err
}

// Facts reads a scope's facts, sorted.
func (s Store) Facts(ctx context.Context, scope Owner) ([]string, error) {
	memories, err := s.List(ctx, scope)
	return memories.Facts, err
}
