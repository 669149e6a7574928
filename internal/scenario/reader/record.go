package reader

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/tmaxmax/go-sse"
)

const (
	// maxBodyBytes is the proxy's limit too. Here it holds for a body that has been unpacked.
	maxBodyBytes = 32 << 20
	maxEncodings = 4
)

var errTooLong = errors.New("it is too long to keep: a body may have 32 MiB, and those of a turn 96 MiB")

// A Record is what passed the proxy in a turn, or between two.
type Record struct {
	// Case is the newest that the proxy was told of. It is "" if the proxy has started anew since.
	Case      string
	Exchanges []Exchange
	// Left counts each agent's scripted replies that were not asked for.
	Left map[string]int
	// Now is the proxy's clock at the record's end. All times are in nanoseconds, and no two are the same.
	Now int64
}

// A State says how much of a reply has passed.
type State string

// The states.
const (
	Open   State = "open"
	Whole  State = "whole"
	Broken State = "broken"
)

// An Exchange is one HTTP request with its reply.
type Exchange struct {
	// Kind, Caller and To are those of its tap. Path is what follows the tap.
	Kind, Caller, To string
	Method, Path     string
	Request, Reply   Message
	// Status is 0 until the reply begins.
	Status int
	State  State
	// Replied is when the newest piece of the reply came.
	Began, Replied int64
	// Unanswered is true if the scenario had no reply, route or entry for it.
	Unanswered bool
	// Unfilled is a placeholder of its scripted reply that had no value.
	Unfilled string
}

// A Message is a request or a reply, as it passed.
type Message struct {
	// Headers has only those that say how to read it or who the user is, and those that a step is about. Their names are in lower case.
	Headers map[string]string
	// The body is in Text if it is UTF-8, and else in Bytes. Size is its length on the wire.
	Text  string
	Bytes []byte
	Size  int
}

// String leaves out the query, which may hold a key.
func (x Exchange) String() string { return x.Method + " " + x.path() }

func (x Exchange) path() string {
	path, _, _ := strings.Cut(x.Path, "?")
	return path
}

func (x Exchange) isRefused() bool { return x.Status >= http.StatusBadRequest }

func (x Exchange) isRedirected() bool { return x.Status/100 == 3 }

// refusal words an error status.
func (x Exchange) refusal() string {
	body, _ := x.Reply.body() // the status says enough
	return fmt.Sprintf("status %d: %s", x.Status, bytes.ToValidUTF8(body, []byte("?")))
}

func (m Message) mediaType() (name string, parameters map[string]string) {
	name, parameters, _ = mime.ParseMediaType(m.Headers["content-type"]) // with none, the body must be JSON
	return name, parameters
}

func (m Message) isStream() bool {
	name, _ := m.mediaType()
	return name == "text/event-stream"
}

// body undoes the content encodings.
func (m Message) body() ([]byte, error) {
	body := append([]byte(m.Text), m.Bytes...)
	if len(body) != m.Size {
		return nil, errTooLong
	}
	encodings := strings.Fields(strings.ToLower(strings.ReplaceAll(m.Headers["content-encoding"], ",", " ")))
	if len(encodings) > maxEncodings {
		return nil, fmt.Errorf("it has more than %d encodings", maxEncodings)
	}
	for _, encoding := range slices.Backward(encodings) {
		if len(body) == 0 {
			break
		}
		var err error
		if body, err = unpack(encoding, body); err != nil {
			return nil, fmt.Errorf("its encoding %q cannot be undone: %w", encoding, err)
		}
	}
	return body, nil
}

func unpack(encoding string, packed []byte) ([]byte, error) {
	source, err := unpacker(encoding, packed)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	body, err := io.ReadAll(io.LimitReader(source, maxBodyBytes+1))
	if len(body) > maxBodyBytes {
		return nil, errTooLong
	}
	return body, err
}

func unpacker(encoding string, packed []byte) (io.ReadCloser, error) {
	source := bytes.NewReader(packed)
	switch encoding {
	case "identity":
		return io.NopCloser(source), nil
	case "gzip", "x-gzip":
		return gzip.NewReader(source)
	case "deflate":
		if wrapped, err := zlib.NewReader(source); err == nil {
			return wrapped, nil
		}
		return flate.NewReader(bytes.NewReader(packed)), nil // some servers leave zlib's header out
	case "br":
		return io.NopCloser(brotli.NewReader(source)), nil
	case "zstd":
		decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxBodyBytes))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.New("it is none of gzip, deflate, br and zstd")
}

// text gives a body that must be UTF-8.
func (m Message) text() ([]byte, error) {
	body, err := m.body()
	if err == nil && !utf8.Valid(body) {
		return nil, errors.New("it is not UTF-8")
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), err
}

// documents gives the reply's body, or each event of its stream. An event with no data is one too, since its id may be resumed from.
func (x Exchange) documents() (documents []sse.Event, err error) {
	body, err := x.Reply.text()
	if err != nil || len(body) == 0 {
		return nil, err
	}
	if !x.Reply.isStream() {
		return []sse.Event{{Data: string(body)}}, nil
	}
	if x.State == Whole { // some clients take a last event that lacks its empty line
		body = append(body, "\n\n"...)
	}
	for event, err := range sse.Read(bytes.NewReader(body), &sse.ReadConfig{MaxEventSize: len(body) + bufio.MaxScanTokenSize}) {
		if err != nil {
			return documents, err
		}
		event.Data = strings.TrimSpace(event.Data)
		documents = append(documents, event)
	}
	return documents, nil
}
