// Package mutate changes a team's application, one thing at a time, and shows which changes its scenarios do not notice.
package mutate

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/python"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// A kind is a family of changes. Each gets the same share of a draw.
type kind string

const (
	ofServer      kind = "server"
	ofPeer        kind = "peer"
	ofLimit       kind = "limit"
	ofCode        kind = "code"
	ofInstruction kind = "instruction"
)

const (
	limitFactor = 10
	maxSteps    = "reasoningLoopMaxSteps"
)

// limits has the largest value that KAOS takes for each field under an Agent's config.
var limits = map[string]int64{
	maxSteps:                           20,
	"autonomous.intervalSeconds":       3600,
	"autonomous.maxIterRuntimeSeconds": 86400,
	"taskConfig.maxIterations":         1000,
	"taskConfig.maxRuntimeSeconds":     86400,
	"taskConfig.maxToolCalls":          10000,
}

var sentences = regexp.MustCompile(`(?m)\S.*?([.!?](\s|$)|$)`)

// A mutant gives one field of one object another value.
type mutant struct {
	kind   kind
	object manifest.Object
	// field is the path under spec, with dots.
	field string
	value any
	words string
	// subject is the tool, or the sentence, that is changed.
	subject string
	// line is that of the change inside a text of several, from 1, and quote is what stands there.
	line  int
	quote string
	// scenarios are all that have the object.
	scenarios []*format.Scenario
}

func (m mutant) path() []string { return strings.Split("spec."+m.field, ".") }

func (m mutant) String() string { return m.object.Key() + " " + m.words }

// in gives a scenario's own copy of the object, as JSON and with the change.
func (m mutant) in(s *format.Scenario) string {
	changed := s.Objects.Find(m.object.GetKind(), m.object.GetName()).DeepCopy()
	for end := range len(m.path()) { // a key with no value is in the way
		if value, found, _ := unstructured.NestedFieldNoCopy(changed.Object, m.path()[:end]...); found && value == nil {
			unstructured.RemoveNestedField(changed.Object, m.path()[:end]...)
		}
	}
	_ = unstructured.SetNestedField(changed.Object, m.value, m.path()...) // it was deployed, so its parents are objects
	return format.JSON(changed.Object)
}

// A coder lists the changes of each Python program.
type coder func(programs []string) ([][]python.ToolChange, error)

// mutantsOf lists all that there are. Scenarios that have the same object share its mutants.
func mutantsOf(scenarios []*format.Scenario, live bool, changesOf coder) (all []*mutant, err error) {
	known := map[string]*mutant{}
	for _, s := range scenarios {
		found, err := codeMutants(s, changesOf)
		if err != nil {
			return nil, err
		}
		for _, agent := range s.Objects.All(cluster.Agent) {
			found = slices.Concat(found, accessMutants(s, agent), limitMutants(agent))
			if live {
				found = append(found, instructionMutants(agent)...)
			}
		}
		for _, m := range found {
			identity := format.JSON([]any{m.object.Key(), m.object.Field("spec"), m.field, m.value})
			if known[identity] == nil {
				known[identity] = &m
				all = append(all, &m)
			}
			if !slices.Contains(known[identity].scenarios, s) {
				known[identity].scenarios = append(known[identity].scenarios, s)
			}
		}
	}
	return all, nil
}

func accessMutants(s *format.Scenario, agent manifest.Object) []mutant {
	var peers []string
	for _, other := range s.Objects.All(cluster.Agent) {
		if other.IsExposed() && other.GetName() != agent.GetName() {
			peers = append(peers, other.GetName())
		}
	}
	return slices.Concat(
		toggled(mutant{kind: ofServer, object: agent, field: "mcpServers"}, toolServers(s)),
		toggled(mutant{kind: ofPeer, object: agent, field: "agentNetwork.access"}, peers),
	)
}

// toggled gives a mutant for each name, which the list gains or loses.
func toggled(base mutant, names []string) (mutants []mutant) {
	has := base.object.Texts(base.path()...)
	for _, name := range names {
		m, list := base, []any{}
		for _, other := range has {
			if other != name {
				list = append(list, other)
			}
		}
		if slices.Contains(has, name) {
			m.words = fmt.Sprintf("loses the %s %s", m.kind, name)
			m.quote = name
		} else {
			m.words = fmt.Sprintf("gains the %s %s", m.kind, name)
			list = append(list, name)
		}
		m.value = list
		mutants = append(mutants, m)
	}
	return mutants
}

// toolServers names the MCPServers that have tools. A team may run any other program as one.
func toolServers(s *format.Scenario) (names []string) {
	for _, server := range s.Objects.All(cluster.MCPServer) {
		if !server.IsCustom() || s.Objects.Prefixes()[server.GetName()] != nil {
			names = append(names, server.GetName())
		}
	}
	for _, agent := range s.Objects.All(cluster.Agent) {
		names = append(names, agent.Servers()...)
	}
	names = slices.AppendSeq(names, maps.Keys(s.Stubs))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		tools, stubbed := s.Stubs[name]
		return stubbed && len(tools) == 0
	})
}

// limitMutants scale those that are written. A limit of 0 is none.
func limitMutants(agent manifest.Object) (mutants []mutant) {
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		m := mutant{kind: ofLimit, object: agent, field: "config." + name, subject: name}
		written, _ := agent.Field(m.path()...).(int64)
		for _, scaled := range []int64{max(1, written/limitFactor), min(limits[name], written*limitFactor)} {
			if written > 0 && scaled != written {
				m.value = scaled
				m.words = fmt.Sprintf("has %s %d in place of %d", name, scaled, written)
				mutants = append(mutants, m)
			}
		}
	}
	return mutants
}

func instructionMutants(agent manifest.Object) (mutants []mutant) {
	for _, field := range []string{"instructions", "systemPrompt"} {
		text := agent.Text("spec", "config", field)
		for _, at := range sentences.FindAllStringIndex(text, -1) {
			sentence := strings.TrimSpace(text[at[0]:at[1]])
			if len(strings.Fields(sentence)) < 2 { // such as the number of a list's item
				continue
			}
			mutants = append(mutants, mutant{
				kind: ofInstruction, object: agent, field: "config." + field, value: text[:at[0]] + text[at[1]:],
				words: fmt.Sprintf("loses the sentence %q", sentence), subject: sentence,
				line: 1 + strings.Count(text[:at[0]], "\n"), quote: sentence,
			})
		}
	}
	return mutants
}

func codeMutants(s *format.Scenario, changesOf coder) (mutants []mutant, err error) {
	var servers []manifest.Object
	var programs []string
	for _, server := range s.Objects.All(cluster.MCPServer) {
		if _, stubbed := s.Stubs[server.GetName()]; !stubbed && server.Signatures() != nil {
			servers = append(servers, server)
			programs = append(programs, server.Text("spec", "params"))
		}
	}
	if programs == nil {
		return nil, nil
	}
	changes, err := changesOf(programs)
	for i := range changes {
		lines := strings.Split(programs[i], "\n")
		for _, change := range changes[i] {
			mutants = append(mutants, mutant{
				kind: ofCode, object: servers[i], field: "params", value: change.Text,
				words: fmt.Sprintf("changes in %s: %s", change.Tool, change.Change), subject: change.Tool,
				line: change.Line, quote: strings.TrimSpace(lines[min(change.Line, len(lines))-1]),
			})
		}
	}
	return mutants, err
}

// draw puts mutants in the order in which they are taken: by chance within a kind, and the kinds in turn.
func draw(all []*mutant, seed int64) []*mutant {
	drawn := slices.Clone(all)
	rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	round, taken := map[*mutant]int{}, map[kind]int{}
	for _, m := range drawn {
		round[m] = taken[m.kind]
		taken[m.kind]++
	}
	slices.SortStableFunc(drawn, func(a, b *mutant) int { return cmp.Compare(round[a], round[b]) })
	return drawn
}
