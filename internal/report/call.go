package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

const shownCallBytes = 1000

// A Call is one tool call, delegation or request to an outside API in a scenario's case.
type Call struct {
	Agent string `json:"agent"`
	// Caller is the tool that made the call while it served Agent. Where that cannot be told, it is the tool's server or workload.
	Caller   string `json:"caller,omitempty"`
	Tool     string `json:"tool,omitempty"`
	Server   string `json:"server,omitempty"`
	Delegate string `json:"delegate,omitempty"`
	// HTTP names the API, Request has the method and the path, and Status is the reply's.
	HTTP    string          `json:"http,omitempty"`
	Request string          `json:"request,omitempty"`
	Status  int             `json:"status,omitempty"`
	Args    json.RawMessage `json:"args,omitempty"`
	// Result is the text that came back. It is "" for a failure whose words nobody kept.
	Result string `json:"result"`
	Failed bool   `json:"failed,omitempty"`
	// NotOffered explains a call of something that the agent did not offer its model.
	NotOffered string `json:"notOffered,omitempty"`
}

// A Rate is how often a case passed.
type Rate struct {
	Passed int `json:"passed"`
	Tries  int `json:"tries"`
}

// ForReport gives the call without secrets, and with long texts cut.
func (c Call) ForReport() Call {
	if shown := redact.Clip(string(c.Args), shownCallBytes); shown != string(c.Args) {
		c.Args, _ = json.Marshal(shown) // a text
	}
	c.Result, c.Request = redact.Clip(c.Result, shownCallBytes), redact.Clip(c.Request, shownCallBytes)
	return c
}

func (c Call) String() string {
	var args bytes.Buffer
	c = c.ForReport()
	_ = json.Compact(&args, c.Args) // there may be none
	act, end := "calls "+c.Tool, fmt.Sprintf("%q", c.Result)
	if c.Delegate != "" {
		act = "delegates to " + c.Delegate
	} else if c.HTTP != "" {
		act = "asks " + c.HTTP + " for " + c.Request
	}
	if c.Failed && c.Result == "" {
		end = "no result"
	} else if c.Failed {
		end = "error: " + end
	}
	if c.Status != 0 {
		end = fmt.Sprint(c.Status, " ", strings.TrimPrefix(end, "no result"))
	}
	who := cmp.Or(c.Agent, "the case")
	if c.Caller != "" {
		who += "'s " + c.Caller
	}
	return fmt.Sprintf("%s %s -> %s", who, strings.TrimSpace(act+" "+args.String()), strings.TrimSpace(end))
}
