package upgrade

import (
	"context"
	"errors"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

var multiply = script.Call("multiply", script.Args{"a": 37, "b": 41})

// product is in no script; only the tool can give it.
const product = "1517"

// route waits for an object of the built-in set, and gives its client.
func (c *check) route(ctx context.Context, role string) gateway.Route {
	GinkgoHelper()
	o := c.state.Groups[0].find(role)
	c.settle(ctx, c.sites[0], o)
	return c.run.Gateway.Route(c.sites[0].namespace.Existing(o.Kind, o.Name).Path())
}

func (c *check) agent(ctx context.Context, role string) gateway.Agent {
	GinkgoHelper()
	c.route(ctx, "model") // an agent would only wait for these
	c.route(ctx, "tools")
	return gateway.Agent{Route: c.route(ctx, role), Name: c.state.Name(role)}
}

// recorder gives the client for the recording model's orders, with the secret that the first half left beside it.
func (c *check) recorder(ctx context.Context) gateway.Route {
	GinkgoHelper()
	if c.After && !c.ownRecorder {
		worker.Must(c.replaceRecorder(ctx))
		c.ownRecorder = true
	}
	route := c.route(ctx, "recorder")
	secret, err := recorder.ReadSecret(ctx, c.sites[0].namespace.Existing("Secret", c.state.Name(recorderSecret)))
	Expect(err).NotTo(HaveOccurred())
	return recorder.WithSecret(route, secret)
}

func (c *check) script(ctx context.Context, prompt string, replies ...script.Reply) recorder.Conversation {
	GinkgoHelper()
	c.route(ctx, "model")
	c.route(ctx, "tools")
	model, err := recorder.Start(ctx, c.recorder(ctx), prompt, replies...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func(ctx SpecContext) { _ = model.End(ctx) }, NodeTimeout(c.run.Info.Limits.Call)) // a recorder that restarted has forgotten it
	return model
}

// ifDeployed adds a spec about an object that not every release can have.
func (c *check) ifDeployed(role, text string, labels Labels, body func(SpecContext)) {
	if !c.After {
		It(text, labels, worker.Needs(optional[role]...), body)
	} else if c.state.Name(role) != "" {
		It(text, labels, body)
	}
}

func (c *check) behaviourSpecs() {
	It("an agent gives its model its instructions and a tool's result", func(ctx SpecContext) {
		prompt := unique.Text("Multiply")
		model := c.script(ctx, prompt, multiply, script.Say("Done."))
		Expect(c.agent(ctx, "worker").Chat(ctx, prompt)).To(HaveText("Done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements(product))
		Expect(model.Requests(ctx)).To(HaveEach(WithTransform(func(r recorder.Request) []string { return r.Said("system") }, ContainElement("You multiply."))))
	})

	DescribeTable("a task is delegated",
		func(ctx SpecContext, from, to string) {
			prompt, task, answer := unique.Text("Ask"), unique.Text("Multiply"), unique.Text("Multiplied")
			lead, peer := c.agent(ctx, from), c.agent(ctx, to)
			asked := c.script(ctx, prompt, script.Call(peer.DelegationTool(), script.Args{"task": task}), script.Say("Done."))
			working := c.script(ctx, task, multiply, script.Say(answer))
			Expect(lead.Chat(ctx, prompt)).To(HaveText("Done."))
			Expect(working.ToolResults(ctx)).To(HaveExactElements(product))
			Expect(asked.ToolResults(ctx)).To(HaveExactElements(answer))
			if c.After && c.onOneImage(ctx) && !c.sameImage {
				c.sameImage = true
				c.note("UNCHECKED: delegation between two runtimes, since the agents' image is the one from before the upgrade")
			}
		},
		Entry("within a team", "lead", "worker"),
		Entry("by an agent that stays on the old runtime", "old-lead", "worker"),
		Entry("to an agent that stays on the old runtime", "lead", "old-worker"),
	)

	c.ifDeployed("watcher", "an autonomous agent goes on working", nil, func(ctx SpecContext) {
		c.agent(ctx, "watcher")
		model := c.script(ctx, "Keep watch.", multiply, script.Say("Seen.").Held())
		Eventually(ctx, model.ToolResults).WithTimeout(c.run.Info.Limits.Ready).Should(ContainElement(product))
	})

	c.ifDeployed("store", "a MemoryStore recalls its fact and its turns", Label("memory-store"), func(ctx SpecContext) {
		c.route(ctx, "recorder")
		c.route(ctx, "model")
		store, owner := gateway.Store{Route: c.route(ctx, "store")}, gateway.Owner{Principal: "owner", Agent: "keeper", Session: "first"}
		if !c.After {
			c.state.Fact = unique.Text("Likes tea")
			Expect(store.Write(ctx, gateway.Turns(owner, c.state.Fact, "one", "two"))).To(Answer(http.StatusAccepted))
			Eventually(ctx, store.Facts).WithArguments(owner.At("user")).ShouldNot(BeEmpty())
		}
		Expect(store.Post(ctx, "/v1/recall", gateway.Params{"scope": owner.At("user"), "query": c.state.Fact})).To(AnswerWith(http.StatusOK,
			`{degraded: false, long_term: {facts: [{memory: %s}]}, short_term: {window: [[user, one], [user, two]]}}`, c.state.Fact))
	})
}

// onOneImage is true while the agents have the image that the first half pinned for the old ones.
func (c *check) onOneImage(ctx context.Context) bool {
	GinkgoHelper()
	now, nowErr := c.sites[0].namespace.Existing(cluster.Agent, c.state.Name("worker")).Container(ctx)
	old, oldErr := c.sites[0].namespace.Existing(cluster.Agent, c.state.Name("old-worker")).Container(ctx)
	Expect(errors.Join(nowErr, oldErr)).To(Succeed())
	return now.Image == old.Image
}
