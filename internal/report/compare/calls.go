package compare

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// A call is a case's call, ready to be compared.
type call struct {
	report.Call
	// line shows it. A call that both runs have gets the same line in both.
	line                  string
	request, args, result passage
}

// A target is what two calls must share to be the same.
type target struct{ agent, tool, delegate, api string }

func (c call) target() target { return target{c.Agent, c.Tool, c.Delegate, c.HTTP} }

func (r *Review) addCalls(c Change) {
	if !wasPlayed(c.Before) || !wasPlayed(c.After) {
		return
	}
	live := c.Before.Replies != nil || c.After.Replies != nil
	before, after := prepare(c.Before.Calls, live), prepare(c.After.Calls, live)
	timesOf(r.Before, r.After).match(before, after)
	if !maps.EqualFunc(byAgent(before), byAgent(after), slices.Equal) {
		r.Calls = append(r.Calls, Diff{Name: c.Text, Text: unified(listed(before), listed(after))})
	}
}

func wasPlayed(spec report.Spec) bool {
	return spec.Verdict == report.Passed || spec.Verdict == report.Failed || spec.Verdict == report.KnownFailure
}

func prepare(calls []report.Call, live bool) (prepared []call) {
	for _, c := range calls {
		if live {
			prepared = append(prepared, outline(c))
			continue
		}
		args := plainJSON(c.Args)
		c.Args = json.RawMessage(args)
		request, err := url.PathUnescape(c.Request)
		if err != nil {
			request = c.Request
		}
		line := strings.ReplaceAll(c.String(), "\n", " ")
		prepared = append(prepared, call{Call: c, line: line, request: split(request), args: split(args), result: split(c.Result)})
	}
	return prepared
}

// outline keeps only who called what, since a real model words its arguments anew each time.
func outline(c report.Call) call {
	kept := report.Call{Agent: c.Agent, Caller: c.Caller, Tool: c.Tool, Delegate: c.Delegate, HTTP: c.HTTP, Failed: c.Failed}
	kept.Request, _, _ = strings.Cut(c.Request, " ") // its method
	line, _, _ := strings.Cut(strings.ReplaceAll(kept.String(), "\n", " "), " -> ")
	if c.Failed {
		line += " -> error"
	}
	return call{Call: kept, line: line, request: split(kept.Request)}
}

// plainJSON sorts the keys, and undoes run.json's layout and escapes.
func plainJSON(raw json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return ""
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was JSON a moment ago
	return strings.TrimSpace(out.String())
}

// match gives each call of the old run the line of the new run's call that is alike, if there is one.
func (t times) match(before, after []call) {
	unmatched := map[target][]*call{}
	for i, c := range before {
		unmatched[c.target()] = append(unmatched[c.target()], &before[i])
	}
	for _, c := range after {
		candidates := unmatched[c.target()]
		if i := slices.IndexFunc(candidates, func(old *call) bool { return t.alikeCalls(*old, c) }); i >= 0 {
			candidates[i].line = c.line
			candidates[i].Caller = c.Caller
			unmatched[c.target()] = slices.Delete(candidates, i, i+1)
		}
	}
}

func (t times) alikeCalls(before, after call) bool {
	sameStatus := before.Status == after.Status || before.Status == 0 // an earlier release kept none
	return sameStatus && before.Failed == after.Failed &&
		t.alike(before.request, after.request) && t.alike(before.args, after.args) && t.alike(before.result, after.result)
}

// byAgent keeps the order that two runs of the same code share: that of each agent's own calls.
// Peers and tools may work side by side, so what tools send is sorted.
func byAgent(calls []call) map[string][]string {
	const tools = " " // no agent's name
	lines := map[string][]string{}
	for _, c := range calls {
		who := c.Agent
		if c.HTTP != "" || c.Caller != "" {
			who = tools
		}
		lines[who] = append(lines[who], c.line)
	}
	slices.Sort(lines[tools])
	return lines
}

func listed(calls []call) string {
	var text strings.Builder
	for _, c := range calls {
		text.WriteString(c.line + "\n")
	}
	return text.String()
}
