package lock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
)

const samplePath = "testdata/version-1.lock.yaml"

func sample() string {
	text, _ := os.ReadFile(samplePath)
	return string(text)
}

// An application stands for testdata/app.yaml as it runs.
type application struct {
	namespace string
	// down names a server or an agent that does not answer.
	down      string
	inStrings bool
}

func (a application) Definitions(_ context.Context, server string) ([]reader.Definition, error) {
	const schema = `{"title": "Args", "additionalProperties": false, "required": ["title", "copies"], "properties": {
		"title": {"title": "Title", "type": "string"}, "copies": {"maximum": 9007199254740993}, "api_key": {"default": "abc"}}}`
	if server == a.down {
		return nil, errors.New(server + " is down")
	}
	return map[string][]reader.Definition{
		"shop": {{Name: "sell", Description: "Sells a book in " + a.namespace + ".", Parameters: []byte(schema)}},
		"crm":  {{Name: "lookup", Description: "A stub's words.", Parameters: []byte("{}")}},
		"code": {{Name: "execute", Description: "KAOS's words.", Parameters: []byte("{}")}},
	}[server], nil
}

func (a application) Offer(ctx context.Context, id, agent string) (*reader.Offer, error) {
	if agent == a.down {
		return nil, errors.New(agent + " is down")
	}
	if agent == "coder" {
		tools, _ := a.Definitions(ctx, "code")
		return &reader.Offer{
			Model: "large", InStrings: a.inStrings,
			Instructions: []string{fmt.Sprintf("It is %s, and you serve user-%s in %s.", time.Now().Format(time.RFC3339Nano), id, a.namespace)},
			Tools:        append(tools, reader.Definition{Name: "roll", Description: "Rolls a die.", Parameters: []byte(`{"type": "object"}`)}),
		}, nil
	}
	tools, _ := a.Definitions(ctx, "shop")
	for _, name := range []string{"delegate_to_night", "search_memory", "lookup", "delegate_to_coder"} {
		tools = append(tools, reader.Definition{Name: name, Description: "KAOS's words."})
	}
	return &reader.Offer{Model: "small", Instructions: []string{"KAOS's words."}, Tools: tools, InStrings: a.inStrings}, nil
}

func observe(t *testing.T, app application) (Lock, error) {
	s, err := format.Parse("testdata/a.scenario.yaml", []byte(`{version: 1, name: A, manifests: [app.yaml], skip: [ModelAPI/llm],
  stubs: {crm: {lookup: {returns: gold}}}, cases: [{name: a, turns: [{to: desk, user: Hi.}]}]}`))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Observe(t.Context(), proxy.Lay(s, app.namespace, false), app.namespace, app)
}

func TestEveryRunGivesTheStoredSample(t *testing.T) {
	g := NewWithT(t)
	for _, namespace := range []string{"run-one", "run-two"} {
		l, err := observe(t, application{namespace: namespace})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(l.Text()).To(BeComparableTo(sample()))
	}
}

func TestWhatDoesNotAnswerIsNotWrittenAsEmpty(t *testing.T) {
	for _, name := range []string{"shop", "desk"} {
		NewWithT(t).Expect(observe(t, application{namespace: "run-one", down: name})).Error().To(MatchError(name + " is down"))
	}
}

func TestStringModeLeavesKAOSsPromptOut(t *testing.T) {
	g := NewWithT(t)
	native, _ := observe(t, application{namespace: "run-one"})
	l, err := observe(t, application{namespace: "run-one", inStrings: true})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(l.Agents["desk"]).To(Equal(native.Agents["desk"]))
	g.Expect(l.Agents["coder"]).To(And(HaveField("Instructions", ""), HaveField("NotSeen", ContainElement(ContainSubstring("string mode")))))
}
