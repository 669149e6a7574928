package acceptance

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("With settings of every sort, the operator", ofOperator, oneSetup, Label("core", "operator"), func() {
	const variables = `[{name: COLOUR, value: green}, {name: SHAPE, value: round},
		{name: DOOR, valueFrom: {secretKeyRef: {name: vault, key: code}}},
		{name: TOWN, valueFrom: {configMapKeyRef: {name: places, key: town}}},
		{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]`
	const podSpec = `{nodeSelector: {disk: fast}, volumes: [{name: scratch, emptyDir: {}}], containers: [
		{name: %s, image: "example.invalid/mine:latest", readinessProbe: {periodSeconds: 7}, env: [{name: SHAPE, value: square}],
			volumeMounts: [{name: scratch, mountPath: /scratch}]},
		{name: helper, image: "example.invalid/helper:1"}]}`
	var app *suite.App

	BeforeAll(func(ctx SpecContext) {
		app = suite.Load("operator/settings.yaml").Park()
		for _, name := range []string{"model", "hosted", "tools", "agent"} {
			main := kinds.Named(app.Get(name).Kind).Container
			app.Edit(name, inSpec("container: {env: "+variables+"}, podSpec: "+podSpec), main)
		}
		app.Apply(ctx)
	})
	made := func(ctx SpecContext, name string) cluster.Ref {
		GinkgoHelper()
		Eventually(ctx, app.Get(name).Children).Should(ContainElement("Deployment"))
		return app.Get(name)
	}

	DescribeTable("passes on container.env from a value, a Secret, a ConfigMap and the pod,", Label("smoke"),
		func(ctx SpecContext, name string) {
			Expect(made(ctx, name).Container(ctx)).To(And(
				haveVariable(`{name: COLOUR, value: green}`),
				haveVariable(`{name: DOOR, valueFrom: {secretKeyRef: {name: "~vault-.+", key: code}}}`),
				haveVariable(`{name: TOWN, valueFrom: {configMapKeyRef: {name: "~places-.+", key: town}}}`),
				haveVariable(`{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}`),
			))
		}, forEachSort())

	DescribeTable("lets podSpec override its own values and those of container,", Label("smoke"), func(ctx SpecContext, name string) {
		Expect(made(ctx, name).Container(ctx)).To(HaveShape(`{image: "example.invalid/mine:latest", readinessProbe: {periodSeconds: 7}}`))
		Expect(made(ctx, name).Env(ctx)).To(HaveKeyWithValue("SHAPE", "square"))
	}, forEachSort())

	DescribeTable("lets podSpec add a container, a volume and a node selector,", func(ctx SpecContext, name string) {
		pod := must(made(ctx, name).PodSpec(ctx))
		Expect(pod.Containers).To(ContainElement(HaveField("Name", "helper")))
		Expect(pod.Volumes).To(ContainElement(HaveField("Name", "scratch")))
		Expect(pod.Containers[0].VolumeMounts).To(ContainElement(HaveField("MountPath", "/scratch")))
		Expect(pod.NodeSelector).To(HaveKeyWithValue("disk", "fast"))
	}, forEachSort())

	DescribeTable("keeps its own volume beside those of podSpec,",
		func(ctx SpecContext, name, path string) {
			pod := must(made(ctx, name).PodSpec(ctx))
			var mount corev1.VolumeMount
			Expect(pod.Containers[0].VolumeMounts).To(ContainElement(HaveField("MountPath", path), &mount))
			Expect(pod.Volumes).To(ContainElement(HaveField("Name", mount.Name)))
		},
		Entry("for a Proxy", "model", "/etc/litellm"), Entry("for a Hosted model", "hosted", "/root/.ollama"),
	)

	// A cluster such as KIND has images that no registry has.
	DescribeTable("uses an image that the node already has,", func(ctx SpecContext, name string) {
		pod := must(made(ctx, name).PodSpec(ctx))
		Expect(append(pod.InitContainers, pod.Containers[0])).To(HaveEach(HaveField("ImagePullPolicy", corev1.PullIfNotPresent)))
	}, forEachSort())

	// The sandbox's node starts pods too quickly, and probes them too early, for any other spec to notice.
	DescribeTable("gives a pod half a minute to start, and asks within that whether it is ready,", func(ctx SpecContext, name string) {
		container := must(made(ctx, name).Container(ctx))
		Expect(secondsToFail(container.StartupProbe)+secondsToFail(container.LivenessProbe)).
			To(BeNumerically(">=", 30), "the seconds until a pod that does not answer is restarted")
		Expect(container.ReadinessProbe).To(HaveField("InitialDelaySeconds", BeNumerically("<=", 30)))
	}, forEachSort())

	DescribeTable("names the resource in its telemetry, and leaves out its probes,",
		func(ctx SpecContext, name string) {
			ref := made(ctx, name)
			env := must(ref.Env(ctx))
			Expect(env).To(HaveKeyWithValue("OTEL_SERVICE_NAME", ref.Name))
			Expect(strings.Split(env["OTEL_PYTHON_FASTAPI_EXCLUDED_URLS"], ",")).To(ContainElements("/health", "/ready"))
			Expect(strings.Split(env["OTEL_RESOURCE_ATTRIBUTES"], ",")).
				To(ContainElements("service.namespace="+ref.Namespace, "kaos.resource.name="+ref.Name))
		},
		Entry("for an MCPServer", "tools"), Entry("for an Agent", "agent"),
	)

	It("has LiteLLM trace the calls that succeed and those that fail, over gRPC and under the ModelAPI's name", func(ctx SpecContext) {
		model := made(ctx, "model")
		Expect(configOf(ctx, model)).To(HaveShape(`{litellm_settings: {success_callback: [otel], failure_callback: [otel]}}`))
		Expect(model.Env(ctx)).
			To(HaveShape(`{OTEL_EXPORTER: otlp_grpc, OTEL_SERVICE_NAME: %s, OTEL_PYTHON_EXCLUDED_URLS: "~.*/health.*"}`, model.Name))
	})

	It("starts Ollama before it pulls a Hosted model", func(ctx SpecContext) {
		Expect(made(ctx, "hosted").PodSpec(ctx)).
			To(HaveShape(`{initContainers: [{command: ["~.*sh", -c], args: ["~.*ollama serve[^;&]*&[^&].*ollama pull .?tiny.*"]}]}`))
	})

	It("gives an MCPServer of a built-in runtime its ServiceAccount, requests and limits", func(ctx SpecContext) {
		Expect(made(ctx, "tools").PodSpec(ctx)).To(HaveField("ServiceAccountName", "reader"))
		Expect(made(ctx, "tools").Container(ctx)).
			To(HaveShape(`{resources: {requests: {ephemeral-storage: 11Mi}, limits: {ephemeral-storage: 22Mi}}}`))
	})

	It("leaves an Agent's memory on where only its type is given", func(ctx SpecContext) {
		Expect(made(ctx, "agent").Env(ctx)).NotTo(HaveKeyWithValue("MEMORY_ENABLED", "false"))
	})

	It("gives an Agent five reasoning steps by default", pinned, func(ctx SpecContext) {
		Expect(made(ctx, "agent").Env(ctx)).To(HaveKeyWithValue("AGENTIC_LOOP_MAX_STEPS", "5"))
	})
})

// secondsToFail is about how long a probe waits for a new container.
func secondsToFail(probe *corev1.Probe) int32 {
	if probe == nil {
		return 0
	}
	return probe.InitialDelaySeconds + probe.PeriodSeconds*probe.FailureThreshold
}
