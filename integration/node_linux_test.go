package integration

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestKubectlExecAndPodEventsWork(t *testing.T) {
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
	u := onSharedSandbox(t)
	u.write("database.yaml", `{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: d}, spec: {runtime: custom,
		container: {image: pgvector/pgvector, env: [{name: PGPORT, value: "8000"}, {name: POSTGRES_PASSWORD, value: none}]}}}`)
	u.shell("kubectl create namespace stop; kubectl -n stop apply -f database.yaml; kubectl -n stop wait mcpserver/d --for=jsonpath={.status.ready}=true --timeout=2m")
	defer u.shell("kubectl delete namespace stop --wait=false")
	u.Expect(u.shell(`timeout 2m kubectl -n stop logs -f deploy/mcpserver-d >log &
		until grep -qs 'ready to accept' log; do kill -0 $!; sleep 0.1; done
		kubectl -n stop delete mcpserver d; wait; cat log`)).To(ContainSubstring("received fast shutdown request"))
}
