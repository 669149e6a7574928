package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

// A Reply is a chat completion, as the official OpenAI client reads it.
type Reply struct {
	// ID is the session's id when an agent answers.
	ID        string
	Object    string
	Role      string
	Text      string
	Finish    string
	ToolCalls []string // each as name(arguments)
}

// A Stream is a streamed chat completion.
type Stream struct {
	ID     string
	Chunks []string // the non-empty contents, in order
	Finish string
}

// A ChatOption changes a chat request.
type ChatOption = option.RequestOption

// WithField sets a top-level field of the request's body.
func WithField(name string, value any) ChatOption { return option.WithJSONSet(name, value) }

// InSession names the session in the X-Session-ID header.
func InSession(id string) ChatOption { return option.WithHeader("X-Session-ID", id) }

// InSessionByBody names the session in the body.
func InSessionByBody(id string) ChatOption { return WithField("session_id", id) }

// StatusOf gives the HTTP status behind a chat's error: 200 for none, and 0 if no reply came.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return refusal.StatusCode
	} else if err != nil {
		return 0
	}
	return http.StatusOK
}

// withCause adds the server's own words, which the client leaves out of its error.
func withCause(err error) error {
	if refusal, ok := errors.AsType[*openai.Error](err); ok && refusal.Message != "" {
		return fmt.Errorf("%w: %s", err, refusal.Message)
	}
	return err
}

// chatService is built without openai.NewClient, which would send the user's OPENAI_API_KEY along.
func (r Route) chatService() *openai.ChatCompletionService {
	return new(openai.NewChatCompletionService(option.WithBaseURL(r.url+"/v1/"), option.WithHTTPClient(r.client), option.WithMaxRetries(0)))
}

func chatParams(model, text string) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{Model: model, Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(text)}}
}

func (r Route) chat(ctx context.Context, model, text string, options []ChatOption) (Reply, error) {
	completion, err := r.chatService().New(ctx, chatParams(model, text), options...)
	if err != nil {
		return Reply{}, withCause(err)
	}
	if len(completion.Choices) != 1 {
		return Reply{}, errors.New("want one choice in " + completion.RawJSON())
	}
	choice := completion.Choices[0]
	reply := Reply{
		ID: completion.ID, Object: string(completion.Object),
		Role: string(choice.Message.Role), Text: choice.Message.Content, Finish: choice.FinishReason,
	}
	for _, call := range choice.Message.ToolCalls {
		reply.ToolCalls = append(reply.ToolCalls, call.Function.Name+"("+call.Function.Arguments+")")
	}
	return reply, nil
}

func (r Route) stream(ctx context.Context, model, text string, options []ChatOption) (stream Stream, err error) {
	events := r.chatService().NewStreaming(ctx, chatParams(model, text), options...)
	defer events.Close()
	for events.Next() {
		stream.ID = events.Current().ID
		for _, choice := range events.Current().Choices {
			if choice.Delta.Content != "" {
				stream.Chunks = append(stream.Chunks, choice.Delta.Content)
			}
			if choice.FinishReason != "" {
				stream.Finish = choice.FinishReason
			}
		}
	}
	return stream, withCause(events.Err())
}
