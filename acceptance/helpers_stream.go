package acceptance

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
)

// progress matches a streamed chunk that reports a step.
func progress(step, of int, action, target string) OmegaMatcher {
	asJSON := func(chunk string) json.RawMessage { return json.RawMessage(chunk) }
	return WithTransform(asJSON, HaveShape(`{type: progress, step: %s, max_steps: %s, action: %s, target: %s}`, step, of, action, target))
}

// stepsOf gives a stream's reports of tool calls and delegations, and the texts between them.
// An agent may cut a text into any chunks, and report other things too.
func stepsOf(stream gateway.Stream) (steps []string) {
	inText := false
	for _, chunk := range stream.Chunks {
		switch {
		case reportsACall(chunk):
			steps = append(steps, chunk)
			inText = false
		case gateway.IsProgress(chunk):
		case inText:
			steps[len(steps)-1] += chunk
		default:
			steps = append(steps, chunk)
			inText = true
		}
	}
	return steps
}

func reportsACall(chunk string) bool {
	var report struct{ Action string }
	return json.Unmarshal([]byte(chunk), &report) == nil && (report.Action == "tool_call" || report.Action == "delegate")
}

// chunksOf reads a stream that must end with [DONE]. It gives its chunks and their choices, of which one with only the usage has none.
func chunksOf(body string) (chunks, choices []json.RawMessage) {
	GinkgoHelper()
	var events []string
	for data, err := range gateway.EventData(strings.NewReader(body)) {
		events = append(events, must(data, err))
	}
	Expect(events).NotTo(BeEmpty(), "the stream's events")
	last := len(events) - 1
	Expect(events[last]).To(Equal(gateway.EndOfStream), "the stream's last event")
	for _, event := range events[:last] {
		var chunk struct{ Choices []json.RawMessage }
		Expect(json.Unmarshal([]byte(event), &chunk)).To(Succeed(), "reading the event %s", event)
		chunks = append(chunks, json.RawMessage(event))
		choices = append(choices, chunk.Choices...)
	}
	return chunks, choices
}
