package suite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

// Shared deploys objects of manifests/shared.yaml, once for each process, and returns that app.
// Specs must not change them. They keep out of each other's way with Unique prompts and keys.
func Shared(ctx context.Context, names ...string) *App {
	return (&App{app: own.Shared}).Deploy(ctx, names...)
}

// Common is Shared for manifests/common.yaml. Those objects are deployed once for the run, perhaps in
// another namespace, and other processes' specs use them at the same time.
func Common(ctx context.Context, names ...string) *App {
	return (&App{app: own.Common}).Deploy(ctx, names...)
}

// CommonAgent is like SharedAgent, with CommonTools.
func CommonAgent(ctx context.Context) gateway.Agent {
	return Common(ctx, "common-agent").Agent("common-agent")
}

// CommonTools is like SharedTools, with counts of its own.
func CommonTools(ctx context.Context) gateway.MCP {
	return Common(ctx, "common-tools").MCP("common-tools")
}

// OnCommonTools gives CommonTools to each agent that names shared-tools. Since mcpServers cannot reach
// another namespace, it sets the variables that the operator would.
func (a *App) OnCommonTools() *App {
	for _, agent := range a.app.Names() {
		servers, _ := a.app.Field(agent, "spec", "mcpServers").([]any)
		if !slices.Contains(servers, "shared-tools") {
			continue
		}
		var names []string
		for _, server := range servers {
			name := strings.Replace(fmt.Sprint(server), "shared-tools", "common-tools", 1)
			names = append(names, name)
			a.Env(agent, "MCP_SERVER_"+name+"_URL", "http://mcpserver-"+name+":8000")
		}
		a.Env(agent, "MCP_SERVERS", strings.Join(names, ",")).Edit(agent, "spec: {mcpServers: null}")
	}
	return a
}

// SharedAgent is an agent that uses the recording model and SharedTools.
func SharedAgent(ctx context.Context) gateway.Agent {
	return Shared(ctx, "shared-agent").Agent("shared-agent")
}

// SharedTools is the tool server in manifests/shared.yaml.
func SharedTools(ctx context.Context) gateway.MCP {
	return Shared(ctx, "shared-tools").MCP("shared-tools")
}

// Unique makes a text unlike any other, for a prompt, a session or a tool's key.
func Unique(text string) string { return unique.Text(text) }

// Script gives the recording model its replies for the requests that contain prompt.
func Script(ctx context.Context, prompt string, replies ...script.Reply) recorder.Conversation {
	conversation, err := recorder.Start(ctx, Common(ctx, deploy.Recorder).Route(deploy.Recorder), prompt, replies...)
	worker.SetUp(err)
	worker.CleanUp(func(ctx context.Context) error {
		_ = conversation.End(ctx) // it only frees held replies early; the recorder goes with the run
		return nil
	})
	return conversation
}

// Site scripts the web server at http://mcpserver-shared-recorder:8000/site/<name>. In a manifest, that name is its agent's.
func Site(ctx context.Context, name string, answers recorder.Answers) recorder.Site {
	site, err := recorder.Serve(ctx, Common(ctx, deploy.Recorder).Route(deploy.Recorder), name, answers)
	worker.SetUp(err)
	return site
}
