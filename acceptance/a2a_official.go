package acceptance

import (
	"errors"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// The tasks that it reads are made in KAOS's dialect, so that each spec fails for one fault only.
var _ = Describe("The official A2A client", oneSetup, Label("core", "a2a"), needsA2A, func() {
	var agent gateway.Agent
	var client *a2aclient.Client
	var prompt string
	var request *a2a.SendMessageRequest

	BeforeAll(func(ctx SpecContext) {
		agent = suite.CommonAgent(ctx)
		client = must(agent.Official(ctx))
	})
	BeforeEach(func() {
		prompt = suite.Unique("Task")
		request = &a2a.SendMessageRequest{Message: a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart(prompt))}
	})

	completedTask := func(ctx SpecContext) a2a.TaskID {
		GinkgoHelper()
		suite.Script(ctx, prompt, script.Say("The answer."))
		task := must(agent.SendMessage(ctx, gateway.Message(prompt).With("contextId", prompt)))
		Expect(task).To(BeInState("completed"))
		return a2a.TaskID(task.ID)
	}

	It("reads an Agent's name and skills from its card", func(ctx SpecContext) {
		add := And(HaveField("ID", "add"), HaveField("Description", "Add two numbers."))
		Expect(agent.OfficialCard(ctx)).To(And(HaveField("Name", agent.Name), HaveField("Skills", ContainElement(add))))
	})

	It("sends a message, and gets the answer", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("The answer."))

		reply, err := client.SendMessage(ctx, request)
		// The protocol's own error comes first, since KAOS's words for it may change.
		Expect(errors.Unwrap(err)).To(Succeed(), "the kind of the error %q", err)
		Expect(agentsWords(must(reply, err))).To(ContainSubstring("The answer."))
		Expect(model.Transcripts(ctx)).To(Equal([][]string{{"user: " + prompt}}))
	})

	It("gets a streamed answer if the card declares streaming, and else a refusal", func(ctx SpecContext) {
		suite.Script(ctx, prompt, script.Say("The answer."))
		var words string
		var refusal error
		for event, err := range client.SendStreamingMessage(ctx, request) {
			words += agentsWords(event)
			refusal = err
		}

		if must(agent.OfficialCard(ctx)).Capabilities.Streaming {
			Expect(words, refusal).To(ContainSubstring("The answer."))
		} else {
			Expect(refusal).To(HaveOccurred())
		}
	})

	It("reads a task, with its context and its answer", func(ctx SpecContext) {
		task := must(client.GetTask(ctx, &a2a.GetTaskRequest{ID: completedTask(ctx)}))

		Expect(task).To(And(HaveField("ContextID", prompt), HaveField("Status.State", a2a.TaskStateCompleted)))
		Expect(agentsWords(task)).To(ContainSubstring("The answer."))
	})

	It("lists a context's tasks", listsTasks, func(ctx SpecContext) {
		id := completedTask(ctx)
		Expect(client.ListTasks(ctx, &a2a.ListTasksRequest{ContextID: prompt})).To(HaveField("Tasks", HaveExactElements(HaveField("ID", id))))
	})

	It("cancels a task", func(ctx SpecContext) {
		model := suite.Script(ctx, prompt, script.Say("Never sent.").Held())
		task := must(agent.SendMessage(ctx, gateway.Message(prompt).Autonomously(gateway.Budgets{})))
		Eventually(ctx, model.Count).Should(Equal(1))

		canceled, err := client.CancelTask(ctx, &a2a.CancelTaskRequest{ID: a2a.TaskID(task.ID)})
		Expect(agent.GetTask(ctx, task.ID)).To(BeInState("canceled"))
		Expect(canceled, err).To(HaveField("Status.State", a2a.TaskStateCanceled))
	})

	It("is told that a task does not exist", func(ctx SpecContext) {
		Expect(client.GetTask(ctx, &a2a.GetTaskRequest{ID: "gone"})).Error().To(MatchError(a2a.ErrTaskNotFound))
		Expect(client.CancelTask(ctx, &a2a.CancelTaskRequest{ID: "gone"})).Error().To(MatchError(a2a.ErrTaskNotFound))
	})
})

// agentsWords joins the texts from each place where the protocol lets an agent put its answer.
func agentsWords(event a2a.Event) (words string) {
	var messages []*a2a.Message
	var artifacts []*a2a.Artifact
	switch event := event.(type) {
	case *a2a.Message:
		messages = append(messages, event)
	case *a2a.Task:
		messages = append([]*a2a.Message{event.Status.Message}, event.History...)
		artifacts = event.Artifacts
	case *a2a.TaskStatusUpdateEvent:
		messages = append(messages, event.Status.Message)
	case *a2a.TaskArtifactUpdateEvent:
		artifacts = append(artifacts, event.Artifact)
	}
	var parts []*a2a.Part
	for _, message := range messages {
		if message != nil && message.Role == a2a.MessageRoleAgent {
			parts = append(parts, message.Parts...)
		}
	}
	for _, artifact := range artifacts {
		parts = append(parts, artifact.Parts...)
	}
	for _, part := range parts {
		words += part.Text()
	}
	return words
}
