package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
)

const scenarioAgents = 5

// writeScenario has a boss and four workers with a tool. In each case one worker is asked, and calls it.
func (b *bench) writeScenario(cases int) (file string, err error) {
	object := func(kind, name, spec string) string {
		return fmt.Sprintf("---\n{apiVersion: kaos.tools/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}\n", kind, name, spec)
	}
	manifest := object("ModelAPI", "model", "mode: Proxy, proxyConfig: {models: [any]}") + object("MCPServer", "tools", `runtime: python-string, params: "def double(n: int) -> int: return 2 * n"`)
	var workers []string
	for i := range scenarioAgents - 1 {
		workers = append(workers, fmt.Sprint("worker-", i))
		manifest += object("Agent", workers[i], "modelAPI: model, model: any, mcpServers: [tools]")
	}
	manifest += object("Agent", "boss", "modelAPI: model, model: any, agentNetwork: {access: ["+strings.Join(workers, ", ")+"]}")

	text := []byte("version: 1\nname: Team\nmanifests: [team.yaml]\ncases:\n")
	for i := range cases {
		text = fmt.Appendf(text, `- {name: case %d, turns: [{to: boss, user: Go., expect: {answer: %d}, model: {
    boss: [{delegate: {to: %s, task: Double.}}, {say: "{{result}}"}], %[3]s: [{call: {tool: double, args: {n: %[1]d}}}, {say: "{{result}}"}]}}]}`+"\n",
			i, 2*i, workers[i%len(workers)])
	}
	file = filepath.Join(b.dir, fmt.Sprintf("scenario_%d.scenario.yaml", cases))
	return file, errors.Join(textfile.Write(filepath.Join(b.dir, "team.yaml"), []byte(manifest)), textfile.Write(file, text))
}

func (b *bench) measureScenarios(ctx context.Context, running *sandbox.Sandbox) error {
	for _, cases := range []int{50, 500} {
		name := fmt.Sprint("scenario_", cases)
		file, err := b.writeScenario(cases)
		if err != nil {
			return err
		}
		err = b.time(name, func() error {
			_, err := b.runGreen(ctx, name, on(running), "test", file)
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := b.measureScenarioEdit(ctx, running); err != nil {
		return err
	}
	return b.measureScenarioMutant(ctx, running)
}

// measureScenarioMutant takes the mean time of a mutant of that team, from its deployment to its verdict on 50 cases.
func (b *bench) measureScenarioMutant(ctx context.Context, running *sandbox.Sandbox) error {
	const name = "scenario_mutant"
	if _, err := b.runGreen(ctx, name, on(running), "mutants", "--count=9", "--seed=1", filepath.Join(b.dir, "scenario_50.scenario.yaml")); err != nil {
		return err
	}
	var survey struct{ Mutants []struct{ Seconds float64 } }
	text, err := os.ReadFile(filepath.Join(b.dir, name, "mutants.json"))
	if err := cmp.Or(err, json.Unmarshal(text, &survey)); err != nil {
		return err
	}
	total := 0.0
	for _, mutant := range survey.Mutants {
		total += mutant.Seconds
	}
	b.Seconds[name] = round(total / float64(len(survey.Mutants))) // with none, the run is red
	return nil
}

// measureScenarioEdit times the way from saving a scenario of one case under test --watch to its verdict.
func (b *bench) measureScenarioEdit(ctx context.Context, running *sandbox.Sandbox) error {
	file := filepath.Join(b.dir, "watched", "edited.scenario.yaml")
	save := func(answer int) error {
		return textfile.Write(file, fmt.Appendf(nil, `{version: 1, name: Team, manifests: [../team.yaml], cases: [
  {name: answers, turns: [{to: boss, user: Go., model: {boss: [{say: %d}]}, expect: {answer: %[1]d}}]}]}`, answer))
	}
	watch := b.suite.command(filepath.Join(b.dir, "edited"), on(running), "test", "--watch", file)
	output, err := watch.StdoutPipe()
	if err := cmp.Or(err, save(0), watch.Start()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	context.AfterFunc(ctx, func() { _ = watch.Process.Signal(os.Interrupt) })
	defer watch.Wait() //nolint:errcheck // it is interrupted
	defer cancel()
	lines := bufio.NewScanner(output)
	green := func() error {
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "RED") {
			if strings.HasPrefix(lines.Text(), "GREEN") {
				return nil
			}
		}
		return errors.New("test --watch is not green")
	}
	err = green()
	for edit := 1; err == nil && edit <= 3; edit++ {
		err = b.time("scenario_edit", func() error { return cmp.Or(save(edit), green()) })
	}
	return err
}
