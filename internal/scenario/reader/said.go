package reader

import (
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
)

// addSaid keeps a model's reply, in its place among the steps.
func (r *reading) addSaid(e Event) {
	line := report.Line{Kind: report.Reply, Agent: e.To, Text: e.Text}
	switch e.Outcome {
	case checker.Errored:
		line.Failed = true
		line.Status = e.Model.Status
	case checker.Pending:
		line.Failed = true
		line.Text = "it had not answered when the turn ended"
	case checker.Unknown:
		line.Failed = true
		line.Text = "its reply was not understood"
	}
	r.Said = append(r.Said, checker.Said{Line: line, Before: len(r.Steps)})
}

// describe adds to a step what only the report shows.
func (r *reading) describe(step *checker.Step, e Event, running []cause) {
	switch e.Kind {
	case proxy.Tool:
		step.Server = e.To
	case proxy.HTTP:
		step.Status = e.status
	}
	if step.Origin == checker.ByTool {
		step.Caller = r.toolBehind(e, running)
	}
}

// toolBehind names the tool that made a request. Unless just one was running there, it names the server or the workload.
func (r *reading) toolBehind(e Event, running []cause) string {
	servers := r.Layout.ServersBehind(e.Caller)
	var tools []string
	for _, outer := range running {
		if outer.Began < e.Began && outer.isToolCall() && slices.Contains(servers, outer.To) {
			tools = append(tools, outer.Name)
		}
	}
	slices.Sort(tools)
	if tools = slices.Compact(tools); len(tools) == 1 {
		return tools[0]
	}
	if servers != nil {
		return strings.Join(servers, " or ")
	}
	// An address in a ConfigMap, a Secret or an image does not say who read it.
	kind, name, _ := strings.Cut(e.Caller, ".")
	if kind == "ConfigMap" || kind == "Secret" {
		return ""
	}
	return name
}
