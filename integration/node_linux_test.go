package integration

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestKubectlExecAndPodEventsWork(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.write("tools.yaml", `{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: t}, spec: {runtime: python-string, container: {env: [{name: WHO, value: me}]}}}`)
	u.shell("kubectl create namespace debug; kubectl -n debug apply -f tools.yaml; kubectl -n debug wait mcpserver/t --for=jsonpath={.status.ready}=true")
	defer u.shell("kubectl delete namespace debug --wait=false")
	const exec = "kubectl -n debug exec deploy/mcpserver-t "
	u.Expect(u.shell("echo typed | " + exec + `-i -- python -c 'import os, uvicorn; print(os.environ["WHO"], input())'`)).To(Equal("me typed"))
	u.Expect(u.shell(exec + "-- sh -c 'exit 3' 2>/dev/null || echo $?")).To(Equal("3"))
	u.Expect(u.shell(`script -qec "` + exec + `-it -- tty" /dev/null`)).To(ContainSubstring("/dev/pts/"))
	u.Expect(u.shell("kubectl -n debug describe pods")).To(ContainSubstring("Started container mcp-server"))
}

// SIGTERM would keep the database up for its clients, through the pod's whole grace period.
func TestPostgreSQLStopsOnItsImagesSignal(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.write("database.yaml", `{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: d}, spec: {runtime: custom,
		container: {image: pgvector/pgvector, env: [{name: PGPORT, value: "8000"}, {name: POSTGRES_PASSWORD, value: none}]}}}`)
	u.shell("kubectl create namespace stop; kubectl -n stop apply -f database.yaml; kubectl -n stop wait mcpserver/d --for=jsonpath={.status.ready}=true --timeout=2m")
	defer u.shell("kubectl delete namespace stop --wait=false")
	u.Expect(u.shell(`timeout 2m kubectl -n stop logs -f deploy/mcpserver-d >log &
		until grep -qs 'ready to accept' log; do kill -0 $!; sleep 0.1; done
		kubectl -n stop delete mcpserver d; wait; cat log`)).To(ContainSubstring("received fast shutdown request"))
}

const probedPod = `{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {team: blue}}, spec: {serviceAccountName: default,
  volumes: [
    {name: mixed, projected: {sources: [
      {serviceAccountToken: {path: token, audience: mine}}, {configMap: {name: words}},
      {downwardAPI: {items: [{path: cpu, resourceFieldRef: {containerName: c, resource: limits.cpu, divisor: 1m}}]}}]}},
    {name: scratch, emptyDir: {}},
    {name: about, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}],
  containers: [{
    name: c, image: axsauze/kaos-mcp-python-string, command: [python, -c, "import time; time.sleep(600)"], workingDir: /mixed,
    resources: {limits: {cpu: 250m}}, env: [{name: TEAM, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}],
    volumeMounts: [{name: mixed, mountPath: /mixed}, {name: about, mountPath: /about}, {name: scratch, mountPath: /scratch}],
    startupProbe: {exec: {command: [test, -f, /scratch/started]}, failureThreshold: 60}, readinessProbe: {exec: {command: ["true"]}}}]}}`

func TestTheNodeProjectsVolumesAndRunsExecAndStartupProbes(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.write("pod.yaml", probedPod)
	u.write("late.yaml", strings.NewReplacer("name: p,", "name: late,", "failureThreshold: 60", "failureThreshold: 1, periodSeconds: 1").Replace(probedPod))
	const k = "kubectl -n probed "
	u.shell("kubectl create namespace probed; " + k + "create configmap words --from-literal=word=hello; " + k + "apply -f pod.yaml -f late.yaml")
	defer u.shell("kubectl delete namespace probed --wait=false")
	u.shell(k + "wait pod/p --for=jsonpath={.status.phase}=Running")
	u.Expect(u.shell(k + `exec p -- sh -c 'echo $(cat word) $(cat cpu) $TEAM'; ` + k + "exec p -- cat /about/labels")).To(Equal("hello 250 blue\nteam=\"blue\""))
	review := `echo "{apiVersion: authentication.k8s.io/v1, kind: TokenReview, spec: {audiences: [mine], token: $(` + k + `exec p -- cat token)}}"`
	u.Expect(u.shell(review + " | sed '1i ---' | kubectl create -f - -o jsonpath={.status.user.username}")).To(Equal("system:serviceaccount:probed:default"))

	u.Eventually(u.shell).WithArguments(k + "get events").Should(ContainSubstring("Startup probe of container c failed"))
	u.Expect(u.shell(k + "get pod p -o jsonpath={.status.containerStatuses[0].ready}")).To(Equal("false"))
	u.shell(k + "exec p -- touch /scratch/started; " + k + "wait pod/p --for=condition=Ready")
}

func TestWhatTheNodeLacksIsNamedAtOnce(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.write("app.yaml", `{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: m}, spec: {mode: Proxy, proxyConfig: {models: [any]}}}
---
{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: a}, spec: {modelAPI: m, model: any,
  podSpec: {containers: [{name: agent}], volumes: [{name: disk, hostPath: {path: /mnt}}]}}}`)
	u.write("a.scenario.yaml", `{version: 1, name: A, manifests: [app.yaml], cases: [{name: b, turns: [{to: a, user: Hi, model: {a: [{say: Hi}]}, expect: {answer: Hi}}]}]}`)
	u.Expect(u.with("E2E_TIMEOUT_SCALE=100").suite("test", "a.scenario.yaml").fails()).To(ContainSubstring("the sandbox's node cannot run volume disk"))
}
