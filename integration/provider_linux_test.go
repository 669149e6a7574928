package integration

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

const providerKey = "the-providers-own-key"

type fields = map[string]any

// provide serves an OpenAI-compatible model with rules, and gives its host. It is a judge too.
func (u *user) provide(overTLS bool) (host string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Role, Content string }
		}
		w.Header().Set("Content-Type", "application/json")
		if _ = json.NewDecoder(r.Body).Decode(&request); r.Header.Get("Authorization") != "Bearer "+providerKey {
			http.Error(w, `{"error": {"message": "bad key"}}`, http.StatusUnauthorized)
		} else if strings.HasSuffix(r.URL.Path, "/embeddings") {
			fmt.Fprint(w, `{"object": "list", "model": "e", "data": [{"object": "embedding", "index": 0, "embedding": [0.1, 0.2]}], "usage": {"total_tokens": 1}}`)
		} else {
			var all []string
			asked, turns := "", 0
			for _, message := range request.Messages {
				if all = append(all, message.Content); message.Role == "user" {
					asked, turns = message.Content, 0
				} else if message.Role == "assistant" {
					turns++
				}
			}
			_ = json.NewEncoder(w).Encode(fields{
				"id": "1", "object": "chat.completion", "created": 1, "model": "m", "usage": fields{"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10},
				"choices": []any{fields{"index": 0, "finish_reason": "stop", "message": think(all, asked, turns)}},
			})
		}
	}))
	u.t.Cleanup(server.Close)
	if overTLS {
		server.StartTLS()
		*u = u.with("SSL_CERT_FILE=" + u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))
	} else {
		server.Start()
	}
	return server.Listener.Addr().String()
}

// think plays the calls that the user's message lists as JSON, and then quotes the last message.
func think(all []string, asked string, turns int) fields {
	var calls []map[string]json.RawMessage
	if _ = json.Unmarshal([]byte(asked), &calls); strings.Contains(strings.Join(all, " "), "Send refunds to billing") {
		calls = []map[string]json.RawMessage{{"delegate_to_billing": json.RawMessage(`{"task": "Refund it."}`)}}
	}
	switch {
	case strings.Contains(asked, `"statement":"is `):
		return fields{"role": "assistant", "content": fmt.Sprintf("```json\n{\"reason\": \"It says so.\", \"holds\": %t}\n```", strings.Contains(asked, "is true"))}
	case turns < len(calls):
		for name, args := range calls[turns] {
			call := fields{"id": fmt.Sprint("call", turns), "type": "function", "function": fields{"name": name, "arguments": string(args)}}
			return fields{"role": "assistant", "tool_calls": []any{call}}
		}
	}
	return fields{"role": "assistant", "content": "Done: " + all[len(all)-1]}
}
