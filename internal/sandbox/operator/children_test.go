package operator

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// describeProbe gives a probe's target and its delay and period.
func describeProbe(probe *corev1.Probe) string {
	if probe.HTTPGet == nil {
		return fmt.Sprintf("tcp :%d %d/%d", probe.TCPSocket.Port.IntVal, probe.InitialDelaySeconds, probe.PeriodSeconds)
	}
	return fmt.Sprintf(":%d%s %d/%d", probe.HTTPGet.Port.IntVal, probe.HTTPGet.Path, probe.InitialDelaySeconds, probe.PeriodSeconds)
}

func TestTheChildrenOfEachKind(t *testing.T) {
	tests := map[string]struct {
		kind, spec          string
		prefix, route       string
		more                []string
		container, image    string
		port                int
		readiness, liveness string
		timeout             string
	}{
		"an agent": {
			kind: "Agent", spec: plainAgent, prefix: "agent", route: "agent", more: []string{"ServiceAccount/kaos-agent-demo"},
			container: "agent", image: "axsauze/kaos-agent:v1", port: 8000,
			readiness: ":8000/ready 3/5", liveness: ":8000/health 5/10", timeout: "300s",
		},
		"an MCP server": {
			kind: "MCPServer", spec: plainServer, prefix: "mcpserver", route: "mcp",
			container: "mcp-server", image: "axsauze/kaos-mcp-python-string", port: 8000,
			readiness: "tcp :8000 3/5", liveness: "tcp :8000 5/10", timeout: "60s",
		},
		"a proxy": {
			kind: "ModelAPI", spec: plainProxy, prefix: "modelapi", route: "modelapi", more: []string{"ConfigMap/litellm-config-demo"},
			container: "model-api", image: "ghcr.io/berriai/litellm:main-stable", port: 8000,
			readiness: ":8000/health/liveliness 15/5", liveness: ":8000/health/liveliness 30/10", timeout: "120s",
		},
		"a hosted model": {
			kind: "ModelAPI", spec: plainHosted, prefix: "modelapi", route: "modelapi",
			container: "model-api", image: "ollama/ollama", port: 11434,
			readiness: ":11434/ 15/5", liveness: ":11434/ 30/10", timeout: "120s",
		},
		"a local store": {
			kind: "MemoryStore", spec: localStore, prefix: "memorystore", route: "memorystore", more: []string{"PersistentVolumeClaim/memorystore-demo-data"},
			container: "memory", image: "axsauze/kaos-memory-service:v1", port: 8080,
			readiness: ":8080/readyz 5/10", liveness: ":8080/healthz 10/15", timeout: "30s",
		},
		"an external store": {
			kind: "MemoryStore", spec: externalStore, prefix: "memorystore", route: "memorystore", more: []string{"PodDisruptionBudget/memorystore-demo"},
			container: "memory", image: "axsauze/kaos-memory-service:v1", port: 8080,
			readiness: ":8080/readyz 5/10", liveness: ":8080/healthz 10/15", timeout: "30s",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, test.kind, test.spec)
			child := test.prefix + "-demo"
			labels := fmt.Sprintf("{app: %[1]s, %[1]s: demo}", test.prefix)
			c.Expect(c.children()).To(ConsistOf(append(test.more, "Deployment/"+child, "Service/"+child, "HTTPRoute/"+test.route+"-demo")))
			c.Expect(c.status().Endpoint).To(Equal(fmt.Sprintf("http://%s.ns.svc.cluster.local:%d", child, test.port)))

			deployment := c.deployment()
			c.expectYAML(deployment.Spec.Selector.MatchLabels, labels)
			c.expectYAML(deployment.Spec.Template.Labels, labels)
			c.Expect(c.pod().Containers).To(ConsistOf(And(HaveField("Name", test.container), HaveField("Image", test.image))))
			c.Expect(describeProbe(c.pod().Containers[0].ReadinessProbe)).To(Equal(test.readiness))
			c.Expect(describeProbe(c.pod().Containers[0].LivenessProbe)).To(Equal(test.liveness))

			service := get(c, child, &corev1.Service{})
			c.expectYAML(service.Spec, fmt.Sprintf("{selector: %s, ports: [{name: http, port: %[2]d, targetPort: %[2]d}]}", labels, test.port))
			c.expectYAML(c.route().Spec, fmt.Sprintf(`{parentRefs: [{namespace: system, name: gateway}], rules: [{
				matches: [{path: {type: PathPrefix, value: /ns/%s/demo}}],
				filters: [
					{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: x-kaos-target-resource, value: "kaos://%s/ns/demo"}]}},
					{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}}],
				backendRefs: [{name: %s, port: %d}],
				timeouts: {request: %s}}]}`, test.route, test.prefix, child, test.port, test.timeout))
		})
	}
}

func TestARoutesOwnTimeout(t *testing.T) {
	for timeout, want := range map[string]string{"1m30s": "{request: 1m30s}", "0s": "null"} {
		c := deploy(t, "MCPServer", plainServer+", gatewayRoute: {timeout: "+timeout+"}")
		c.expectYAML(c.route().Spec.Rules[0].Timeouts, want)
	}
}

func TestContainerAndPodSpecAreLaidOverThePod(t *testing.T) {
	tests := map[string]struct {
		kind, spec string
		// change makes the wanted pod of the plain one.
		change func(pod *corev1.PodSpec)
	}{
		"container sets the image and the command": {"Agent", "container: {image: own, command: [run], args: [fast]}", func(pod *corev1.PodSpec) {
			pod.Containers[0].Image = "own"
			pod.Containers[0].Command = []string{"run"}
			pod.Containers[0].Args = []string{"fast"}
		}},
		"a ModelAPI's container sets neither": {"ModelAPI", "container: {image: own, command: [run]}", func(*corev1.PodSpec) {}},
		"podSpec sets a field of the pod": {"Agent", "podSpec: {containers: [], hostname: own}", func(pod *corev1.PodSpec) {
			pod.Hostname = "own"
		}},
		"podSpec wins over container": {"Agent", "container: {image: own}, podSpec: {containers: [{name: agent, image: patched}]}", func(pod *corev1.PodSpec) {
			pod.Containers[0].Image = "patched"
		}},
		"podSpec replaces a ModelAPI's arguments": {"ModelAPI", "podSpec: {containers: [{name: model-api, args: [--debug]}]}", func(pod *corev1.PodSpec) {
			pod.Containers[0].Args = []string{"--debug"}
		}},
		"podSpec changes a part of a probe": {"Agent", "podSpec: {containers: [{name: agent, livenessProbe: {periodSeconds: 1}}]}", func(pod *corev1.PodSpec) {
			pod.Containers[0].LivenessProbe.PeriodSeconds = 1
		}},
		"podSpec adds a container, which comes first": {"Agent", "podSpec: {containers: [{name: side, image: own}]}", func(pod *corev1.PodSpec) {
			pod.Containers = []corev1.Container{{Name: "side", Image: "own"}, pod.Containers[0]}
		}},
	}
	plain := map[string]string{"Agent": plainAgent, "ModelAPI": plainProxy}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, test.kind, plain[test.kind])
			want := c.pod()
			test.change(&want)
			c.edit(plain[test.kind] + ", " + test.spec)
			c.Expect(c.pod()).To(Equal(want))
		})
	}
}

func TestWhichEditsRollThePod(t *testing.T) {
	tests := map[string]struct {
		kind, before, after string
		rolls               bool
	}{
		"an agent's instructions": {"Agent", plainAgent, plainAgent + ", config: {instructions: new}", true},
		"a route's timeout":       {"Agent", plainAgent, plainAgent + ", gatewayRoute: {timeout: 1s}", false},
		"a proxy's models":        {"ModelAPI", plainProxy, "mode: Proxy, proxyConfig: {models: [other]}", true},
		"a store's replicas":      {"MemoryStore", externalStore, externalStore + ", replicas: 3", false},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, test.kind, test.before)
			before := c.deployment().Spec.Template.Annotations["kaos.tools/pod-spec-hash"]
			c.edit(test.after)
			after := c.deployment().Spec.Template.Annotations["kaos.tools/pod-spec-hash"]
			rolled := after != before
			c.Expect(rolled).To(Equal(test.rolls))
		})
	}
}

func TestAnUnexposedAgentLosesItsServiceRouteAndEndpoint(t *testing.T) {
	c := deploy(t, "Agent", plainAgent)
	c.edit(plainAgent + ", agentNetwork: {expose: false}")
	c.Expect(c.children()).To(ConsistOf("Deployment/agent-demo", "ServiceAccount/kaos-agent-demo"))
	c.Expect(c.status().Endpoint).To(BeEmpty())
}

func TestAScaledDeploymentKeepsItsReplicasThroughAnEdit(t *testing.T) {
	c := deploy(t, "Agent", plainAgent)
	deployment := c.deployment()
	deployment.Spec.Replicas = new(int32(3))
	c.Expect(c.fake.Update(c.ctx, deployment)).To(Succeed())
	c.edit(plainAgent + ", container: {image: own}")
	c.Expect(c.pod().Containers[0].Image).To(Equal("own"))
	c.Expect(c.deployment().Spec.Replicas).To(HaveValue(BeEquivalentTo(3)))
}

func TestOnlyAnEditedRouteOrConfigMapIsPutBack(t *testing.T) {
	c := deploy(t, "ModelAPI", plainProxy)
	route := c.route()
	config := get(c, "litellm-config-demo", &corev1.ConfigMap{})
	wantRoute := route.Spec.DeepCopy()
	wantConfig := config.Data
	deployment := c.deployment()

	route.Spec.Rules[0].Timeouts.Request = new(gatewayv1.Duration("1s"))
	config.Data = map[string]string{"config.yaml": "edited"}
	deployment.Spec.Template.Spec.Hostname = "edited"
	c.Expect(c.fake.Update(c.ctx, route)).To(Succeed())
	c.Expect(c.fake.Update(c.ctx, config)).To(Succeed())
	c.Expect(c.fake.Update(c.ctx, deployment)).To(Succeed())
	c.reconcile()

	c.Expect(c.route().Spec).To(Equal(*wantRoute))
	c.Expect(get(c, config.Name, &corev1.ConfigMap{}).Data).To(Equal(wantConfig))
	c.Expect(c.pod().Hostname).To(Equal("edited"))
}

func TestDeletedChildrenAreMadeAgain(t *testing.T) {
	c := deploy(t, "Agent", plainAgent)
	all := c.children()
	c.Expect(c.fake.Delete(c.ctx, c.deployment())).To(Succeed())
	c.Expect(c.fake.Delete(c.ctx, c.route())).To(Succeed())
	c.Expect(c.fake.Delete(c.ctx, &corev1.Service{ObjectMeta: named("agent-demo")})).To(Succeed())
	c.Expect(c.fake.Delete(c.ctx, &corev1.ServiceAccount{ObjectMeta: named("kaos-agent-demo")})).To(Succeed())
	c.reconcile()
	c.Expect(c.children()).To(ConsistOf(all))
}
