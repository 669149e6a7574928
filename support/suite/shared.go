package suite

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

const sharedRecorder = "shared-recorder"

// Shared deploys objects of manifests/shared.yaml, once for each process, and returns that app.
// Specs must not change them. They keep out of each other's way with Unique prompts and keys.
func Shared(ctx context.Context, names ...string) *App {
	app := sharedApp()
	names = append(app.sharedReferences(app.mustHave(names...)), names...)
	app.applyMissing(ctx, names)
	if awaitShared(ctx, names) {
		current.PodWaits++
	}
	return app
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
func Unique(text string) string { return text + "-" + strings.ToLower(rand.Text()[:8]) }

// Script gives the recording model its replies for the requests that contain prompt.
func Script(ctx context.Context, prompt string, replies ...script.Reply) (conversation recorder.Conversation) {
	route := Shared(ctx, sharedRecorder).Route(sharedRecorder)
	setUp(func() {
		var err error
		conversation, err = recorder.Start(ctx, route, prompt, replies...)
		gomega.Expect(err).NotTo(gomega.HaveOccurred())
	})
	cleanUp(func(ctx context.Context) error {
		_ = conversation.End(ctx) // it only frees held replies early; the recorder goes with the run
		return nil
	})
	return conversation
}

func sharedApp() *App {
	if process.shared == nil {
		bundle, err := process.namespace.Load(manifests.MustRead("shared.yaml"))
		must(err)
		program, _ := json.Marshal(strings.ReplaceAll(recorder.Source, "$", "$$")) // Kubernetes expands $(NAME) in args
		must(errors.Join(bundle.Edit(sharedRecorder, fmt.Sprintf("spec: {container: {args: [%s]}}", program)), bundle.Park("shared-unused-model")))
		process.shared = &App{bundle: bundle, starting: map[string]bool{}}
	}
	return process.shared
}

func (a *App) applyMissing(ctx context.Context, names []string) {
	var missing []string
	for _, name := range names {
		if _, sent := a.starting[name]; !sent && !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	a.send(ctx, missing)
}

// awaitShared ends the run if a shared pod cannot start: most specs would only wait for it in turn.
func awaitShared(ctx context.Context, names []string) (waited bool) {
	defer func() {
		if ref := current.waitingOn; ref != nil {
			if trouble := ref.Trouble(ctx); trouble != nil {
				process.giveUp(fmt.Errorf("%s cannot start, and most specs need it: %w", ref, trouble))
			}
		}
	}()
	return sharedApp().awaitOwn(ctx, names)
}
