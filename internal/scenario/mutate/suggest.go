package mutate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

var (
	plainWord = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	keyword   = regexp.MustCompile(`^(?i:true|false|null)$`)
	// droppedHeader finds, in the words of a change to a tool, a name that is shaped like a header's.
	droppedHeader = regexp.MustCompile(`'([A-Z]\w*(?:-\w+)+|[Xx](?:-\w+)+|Authorization)'.* is dropped$`)
)

// A baseline is what is known of the application with no mutant.
type baseline struct {
	live bool
	// first and second are two runs. What differs between them is no mutant's doing.
	first, second report.Run
	// offered has the names of the tools and delegations of each agent, by its scenario's file.
	offered map[string]map[string][]string
}

// suggest gives YAML that would catch a mutant which that run let pass. A comment says where it goes.
func (b baseline) suggest(m *mutant, escaped report.Run) string {
	s, agent := m.scenarios[0], m.object.GetName()
	switch m.kind {
	case ofServer, ofPeer:
		var tools, peers []string
		for _, name := range b.offered[s.File()][agent] {
			if peer, is := strings.CutPrefix(name, format.DelegationPrefix); is {
				peers = append(peers, peer)
			} else {
				tools = append(tools, name)
			}
		}
		return b.expecting(s, m.object, fmt.Sprintf("offers: {%s: {tools: %s, peers: %s}}", word(agent), list(tools), list(peers)))
	case ofInstruction:
		return b.expecting(s, m.object, fmt.Sprintf("prompts: {%s: {contains: %s}}", word(agent), format.JSON(m.subject)))
	case ofLimit:
		return forLimit(m)
	}
	return b.forCode(m, escaped)
}

// word quotes a name only where YAML needs that.
func word(name string) string {
	if plainWord.MatchString(name) && !keyword.MatchString(name) {
		return name
	}
	return format.JSON(name)
}

func list(names []string) string {
	var words []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		words = append(words, word(name))
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// expecting places an expectation in the first turn that asks the agent's model, or else in a new case.
func (b baseline) expecting(s *format.Scenario, agent manifest.Object, expectation string) string {
	name := agent.GetName()
	for _, c := range s.Cases {
		for _, t := range c.Turns {
			asks := t.To == name && t.Remember == "" || !b.live && len(t.Model[name]) > 0
			if asks && b.first.Ended(s.Name+" "+c.Name) {
				return fmt.Sprintf("# under expect, in the turn at %s\n%s", t.At(), expectation)
			}
		}
	}
	return newCase(s, agent, "gets what it should", "[{say: Hello.}]", expectation)
}

func newCase(s *format.Scenario, agent manifest.Object, title, replies, expectation string) string {
	opening := "user: Hello."
	if !agent.IsExposed() {
		opening = "iteration: next"
	}
	const text = "# a new case in %s\n- name: %s\n  turns:\n    - to: %s\n      %s\n      model: {%[3]s: %[5]s}\n      expect: {%s}"
	return fmt.Sprintf(text, s.File(), format.JSON(agent.GetName()+" "+title), word(agent.GetName()), opening, replies, expectation)
}

func forLimit(m *mutant) string {
	s, agent := m.scenarios[0], m.object.GetName()
	written, _ := m.object.Field(m.path()...).(int64)
	call := aCallOf(s, agent)
	if m.subject != maxSteps || call == "" || !m.object.IsExposed() {
		if s.Lock != "" {
			return fmt.Sprintf("# no case waits for this limit; the lock, which mutants ignores, has it\nlock: %s", format.JSON(s.Lock))
		}
		return fmt.Sprintf("# at the top of %s, and then run test --update\nlock: agents.lock.yaml", s.File())
	}
	if m.value.(int64) > written {
		replies := slices.Repeat([]string{call}, int(written))
		return newCase(s, m.object, fmt.Sprintf("stops after %d steps", written), "["+strings.Join(replies, ", ")+"]", "fails: true")
	}
	replies := append(slices.Repeat([]string{call}, int(written-1)), "{say: Done.}")
	return newCase(s, m.object, fmt.Sprintf("takes %d steps", written), "["+strings.Join(replies, ", ")+"]", "answer: Done.")
}

// aCallOf gives a reply from the cases in which the agent calls a tool, or "".
func aCallOf(s *format.Scenario, agent string) string {
	for _, c := range s.Cases {
		for _, t := range c.Turns {
			expectsAnError := slices.ContainsFunc(t.Expect.Steps, func(step format.Step) bool { return step.Error != nil })
			for _, reply := range t.Model[agent] {
				if len(reply.Call) == 0 || expectsAnError {
					continue
				}
				call, args := reply.Call[0], map[string]any{}
				maps.Copy(args, call.Args)
				if text := format.JSON(args); call.Raw == "" && !call.Invented && !strings.Contains(text, "{{") {
					return fmt.Sprintf("{call: {tool: %s, args: %s}}", word(call.Tool), text)
				}
			}
		}
	}
	return ""
}

// forCode pins a call that the mutant changed unnoticed. If there is none, only the team knows the arguments that would reach its line.
func (b baseline) forCode(m *mutant, escaped report.Run) string {
	isCalled := false
	for _, spec := range b.first.Specs {
		again, mutated := specIn(b.second, spec.Text), specIn(escaped, spec.Text)
		for i, call := range spec.Calls {
			isCalled = isCalled || call.Tool == m.subject
			isSteady := callAt(again, i) == format.JSON(call)
			if mutated.Verdict != report.Passed || !isSteady || callAt(mutated, i) == format.JSON(call) {
				continue
			}
			if step := stepFor(call); step != "" {
				return inCase(spec, step)
			}
		}
	}
	if header := droppedHeader.FindStringSubmatch(m.words); header != nil {
		if spec, request := b.requestOf(m.subject); request.HTTP != "" {
			return inCase(spec, fmt.Sprintf("steps: [{http: %s, headers: {%s: {matches: .+}}}]", word(request.HTTP), word(header[1])))
		}
	}
	var args []string
	for _, name := range slices.Sorted(maps.Keys(manifest.Parameters(m.object.Signatures()[m.subject]))) {
		args = append(args, word(name)+": …")
	}
	why := "no case calls " + m.subject
	if isCalled {
		why = "no call of " + m.subject + " comes out differently"
	}
	const text = "# %s; add a turn, with arguments for which that line matters\n- call: {server: %s, tool: %s, args: {%s}}\n  expect: {answer: …}"
	return fmt.Sprintf(text, why, word(m.object.GetName()), word(m.subject), strings.Join(args, ", "))
}

func inCase(spec report.Spec, expectation string) string {
	return fmt.Sprintf("# under expect, in the turn with that call of the case at %s\n%s", spec.Location, expectation)
}

// requestOf finds a request to an outside API that follows a call of the tool.
func (b baseline) requestOf(tool string) (report.Spec, report.Call) {
	for _, spec := range b.first.Specs {
		for i, call := range spec.Calls {
			if i > 0 && call.HTTP != "" && spec.Calls[i-1].Tool == tool {
				return spec, call
			}
		}
	}
	return report.Spec{}, report.Call{}
}

func specIn(run report.Run, text string) report.Spec {
	if i := slices.IndexFunc(run.Specs, func(spec report.Spec) bool { return spec.Text == text }); i >= 0 {
		return run.Specs[i]
	}
	return report.Spec{}
}

func callAt(spec report.Spec, i int) string {
	if i >= len(spec.Calls) {
		return ""
	}
	return format.JSON(spec.Calls[i])
}

// stepFor gives "" for a delegation, whose cause lies in a later call, and for a call that the report has only in part.
func stepFor(call report.Call) string {
	if whole := format.JSON(call); call.Delegate != "" || strings.Contains(whole, redact.Mask) || strings.Contains(whole, "… (cut)") {
		return ""
	}
	args := ""
	if len(call.Args) > 0 {
		args = ", args: " + format.JSON(call.Args)
	}
	switch {
	case call.HTTP != "":
		return fmt.Sprintf("steps: [{http: %s, request: %s%s}]", word(call.HTTP), format.JSON(call.Request), args)
	case call.Agent == "":
		return "answer: " + format.JSON(call.Result)
	case call.Failed:
		return fmt.Sprintf("steps: [{tool: %s%s, error: %s}]", word(call.Tool), args, format.JSON(call.Result))
	}
	return fmt.Sprintf("steps: [{tool: %s%s, result: %s}]", word(call.Tool), args, format.JSON(call.Result))
}
