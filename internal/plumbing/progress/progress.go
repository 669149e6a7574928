// Package progress carries what a run's processes have to say to the command that the user started.
// They append lines to one file, which never blocks them, whatever becomes of its reader.
package progress

import (
	"bufio"
	"encoding/json"
	"os"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// Variable names the file. Without it, text goes to standard output.
const Variable = "E2E_INTERNAL_PROGRESS"

// An Event is a text for the user, or the news that a spec has ended.
type Event struct {
	Text           string
	SpecEnded, Red bool
	// Failure explains a spec that is red, as the last text will. Under Ginkgo's own command it is dropped, since that prints its own.
	Failure string
	// Last marks the text that ends a run.
	Last bool
}

// Send passes an event on, redacted.
func Send(event Event) {
	event.Text = redact.Text(event.Text)
	event.Failure = redact.Text(event.Failure)
	file, err := os.OpenFile(os.Getenv(Variable), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		_, _ = os.Stdout.WriteString(event.Text)
		return
	}
	defer file.Close()
	_ = json.NewEncoder(file).Encode(event) // the reports on disk do not depend on it
}

// Console is a writer that sends each text.
type Console struct{}

func (Console) Write(text []byte) (int, error) {
	Send(Event{Text: string(text)})
	return len(text), nil
}

// Follow hands over each event in a file until done closes, and calls tick between reads.
func Follow(file *os.File, done <-chan struct{}, handle func(Event), tick func()) {
	var line []byte
	for reader, ended := bufio.NewReader(file), false; ; {
		piece, err := reader.ReadBytes('\n')
		if line = append(line, piece...); err == nil {
			var event Event
			if json.Unmarshal(line, &event) == nil {
				handle(event)
			}
			line = nil
			continue
		} else if ended {
			return
		}
		tick()
		select {
		case <-done:
			ended = true
		case <-time.After(100 * time.Millisecond):
		}
	}
}
