package checker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const (
	maxJudgeReplyBytes = 16 << 20
	// maxQuotedBytes is how much of a reply that is no completion goes into the error.
	maxQuotedBytes = 500
)

// judgeClient asks a provider that is overloaded again, since a question has no effect.
var judgeClient = &http.Client{Transport: retry.Transport{
	Next: http.DefaultTransport,
	Safe: func(*http.Request) bool { return true },
	Transient: func(response *http.Response) bool {
		return retry.Busy(response) || response.StatusCode == http.StatusInternalServerError
	},
}}

// complete gives the judge its instructions and a task, and returns what it says.
func (j Judge) complete(ctx context.Context, task string) (string, error) {
	request, err := j.request(ctx, task)
	if err != nil {
		return "", fmt.Errorf("the judge's URL cannot be read: %w", err)
	}
	response, err := judgeClient.Do(request)
	if err != nil {
		return "", fmt.Errorf("the judge did not answer: %w", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxJudgeReplyBytes))
	if err != nil {
		return "", fmt.Errorf("the judge did not answer: %w", err)
	}
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &reply) != nil {
		return "", fmt.Errorf("the judge did not answer with a completion: %s %s", response.Status, redact.Clip(string(body), maxQuotedBytes))
	}
	if len(reply.Choices) == 0 {
		return "", errors.New("the judge gave an empty reply")
	}
	return reply.Choices[0].Message.Content, nil
}

// request takes the judge's URL as a host, as an API's root or as its whole endpoint, each with any query.
func (j Judge) request(ctx context.Context, task string) (*http.Request, error) {
	endpoint, err := url.Parse(j.URL)
	if err != nil {
		return nil, err
	}
	root := strings.TrimRight(endpoint.Path, "/")
	if root == "" {
		root = "/v1"
	}
	endpoint.Path = strings.TrimSuffix(root, "/chat/completions") + "/chat/completions"

	messages := []map[string]string{{"role": "system", "content": instructions}, {"role": "user", "content": task}}
	body := format.JSON(map[string]any{"model": j.Model, "messages": messages})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if j.Key == "" {
		return request, nil
	}
	request.Header.Set("Authorization", "Bearer "+j.Key)
	if endpoint.Query().Has("api-version") { // that is Azure's API, which has its own header for a key
		request.Header.Set("Api-Key", j.Key)
	}
	return request, nil
}
