package reader

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	kjson "sigs.k8s.io/json"
)

type fields = map[string]any

// decode minds the case of keys, as the servers do and encoding/json does not.
func decode(text []byte, into any) error {
	return kjson.UnmarshalCaseSensitivePreserveInts(text, into)
}

// rpcMessages reads one message of JSON-RPC, or a batch.
func rpcMessages(text []byte) (messages []jsonrpc.Message, err error) {
	if !json.Valid(text) {
		return nil, errors.New("it is not JSON")
	}
	batch := []json.RawMessage{text}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		batch = nil
		_ = json.Unmarshal(text, &batch) // it is a list
	}
	for _, item := range batch {
		message, err := jsonrpc.DecodeMessage(item)
		if err != nil {
			return messages, err
		}
		if response, is := message.(*jsonrpc.Response); is && response.Result == nil && response.Error == nil {
			return messages, errors.New("a message has no method, result or error")
		}
		messages = append(messages, message)
	}
	return messages, nil
}

// rpcRequests leaves out the client's answers to a server's own requests.
func rpcRequests(x Exchange) (requests []*jsonrpc.Request, err error) {
	text, err := x.Request.text()
	if err != nil {
		return nil, err
	}
	messages, err := rpcMessages(text)
	for _, message := range messages {
		if request, is := message.(*jsonrpc.Request); is {
			requests = append(requests, request)
		}
	}
	return requests, err
}

// rpcResponses gives those that can be read, and the ids of the stream's events.
func rpcResponses(x Exchange) (responses []*jsonrpc.Response, eventIDs []string, problem error) {
	documents, problem := x.documents()
	for _, document := range documents {
		eventIDs = append(eventIDs, document.LastEventID)
		if document.Data == "" || document.Type != "" && document.Type != "message" { // clients skip these too
			continue
		}
		messages, err := rpcMessages([]byte(document.Data))
		if problem == nil {
			problem = err
		}
		for _, message := range messages {
			if response, is := message.(*jsonrpc.Response); is {
				responses = append(responses, response)
			}
		}
	}
	return responses, eventIDs, problem
}
