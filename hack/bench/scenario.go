package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
)

const scenarioAgents = 5

// measureScenarios times a boss and four workers with a tool. In each case one worker is asked, and calls it.
func (b *bench) measureScenarios(ctx context.Context, running *sandbox.Sandbox) error {
	object := func(kind, name, spec string) string {
		return fmt.Sprintf("---\n{apiVersion: kaos.tools/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}}\n", kind, name, spec)
	}
	manifest := object("MCPServer", "tools", `runtime: python-string, params: "def double(n: int) -> int: return 2 * n"`)
	var workers []string
	for i := range scenarioAgents - 1 {
		workers = append(workers, fmt.Sprint("worker-", i))
		manifest += object("Agent", workers[i], "modelAPI: model, model: any, mcpServers: [tools]")
	}
	manifest += object("Agent", "boss", "modelAPI: model, model: any, agentNetwork: {access: ["+strings.Join(workers, ", ")+"]}")
	if err := report.WriteFile(filepath.Join(b.dir, "team.yaml"), []byte(manifest)); err != nil {
		return err
	}

	for _, count := range []int{50, 500} {
		name := fmt.Sprint("scenario_", count)
		text := []byte("version: 1\nname: Team\nmanifests: [team.yaml]\ncases:\n")
		for i := range count {
			text = fmt.Appendf(text, `- {name: case %d, turns: [{to: boss, user: Go., expect: {answer: %d}, model: {
    boss: [{delegate: {to: %s, task: Double.}}, {say: "{{result}}"}], %[3]s: [{call: {tool: double, args: {n: %[1]d}}}, {say: "{{result}}"}]}}]}`+"\n", i, 2*i, workers[i%len(workers)])
		}
		file := filepath.Join(b.dir, name+".scenario.yaml")
		err := cmp.Or(report.WriteFile(file, text), b.time(name, func() error {
			_, err := b.runGreen(ctx, name, on(running), "test", file)
			return err
		}))
		if err != nil {
			return err
		}
	}
	return nil
}
