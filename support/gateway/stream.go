package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// EndOfStream is the data of a stream's last event.
const EndOfStream = "[DONE]"

// A Stream is a streamed chat completion.
type Stream struct {
	ID     string
	Chunks []string // the non-empty contents, in order
	Finish string
}

// Text joins the chunks that report no progress. A server may cut its answer wherever it likes.
func (s Stream) Text() string {
	var text strings.Builder
	for _, chunk := range s.Chunks {
		if !IsProgress(chunk) {
			text.WriteString(chunk)
		}
	}
	return text.String()
}

// IsProgress is true for a chunk in which an agent reports a step.
func IsProgress(chunk string) bool {
	var report struct{ Type, Step any }
	return json.Unmarshal([]byte(chunk), &report) == nil && report.Type == "progress" && report.Step != nil
}

// EventData gives the data of each server-sent event. Comments, and events without data, only keep a connection open.
func EventData(stream io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for event, err := range sse.Read(stream, &sse.ReadConfig{MaxEventSize: math.MaxInt32}) { // the gateway limits each reply
			data := strings.TrimSpace(event.Data)
			if data == "" && err == nil {
				continue
			}
			if !yield(data, err) {
				return
			}
		}
	}
}

// stream gives what had arrived before an error too.
func (r Route) stream(ctx context.Context, model, text string, options []ChatOption) (stream Stream, err error) {
	chat := newChat(model, text, options)
	chat.body["stream"] = true
	body, err := r.postChat(ctx, chat)
	if err != nil {
		return stream, err
	}
	defer body.Close()
	for data, err := range EventData(body) {
		if err != nil {
			return stream, fmt.Errorf("reading the stream of %s/v1/chat/completions: %w", r.url, err)
		}
		if data == EndOfStream {
			break
		}
		if err := stream.add(data, chat.watch); err != nil {
			return stream, err
		}
	}
	return stream, nil
}

func (s *Stream) add(data string, watch func(string)) error {
	var chunk completion
	if err := json.Unmarshal([]byte(data), &chunk); err != nil {
		return fmt.Errorf("want a chunk, and got %s: %w", redact.Clip(data, maxRefusalBytes), err)
	}
	if chunk.Error != nil {
		return fmt.Errorf("the stream ended with an error: %s", redact.Clip(data, maxRefusalBytes))
	}
	s.ID = chunk.ID
	for _, choice := range chunk.Choices {
		if choice.Delta.Content != "" {
			s.Chunks = append(s.Chunks, choice.Delta.Content)
			watch(choice.Delta.Content)
		}
		if choice.Finish != "" {
			s.Finish = choice.Finish
		}
	}
	return nil
}
