package integration

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// behindProxies puts a proxy before the API server and one before the gateway. A status from either function is sent in place of the answer.
func (u user) behindProxies(api, gateway func(*http.Request) int) user {
	front := func(address string, refuse func(*http.Request) int) *httptest.Server {
		behind, _ := url.Parse(address)
		proxy := httputil.NewSingleHostReverseProxy(behind)
		proxy.ErrorLog, proxy.Transport = log.New(io.Discard, "", 0), &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: behind.Scheme == "http", MaxIdleConnsPerHost: 50}
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if status := refuse(r); status != 0 {
				http.Error(w, "refused by the test's proxy", status)
				return
			}
			_ = http.NewResponseController(w).EnableFullDuplex()
			proxy.ServeHTTP(w, r)
		}))
		server.Config.ErrorLog = proxy.ErrorLog
		u.t.Cleanup(server.Close)
		return server
	}
	toAPI, toGateway := front(u.shell("kubectl config view -o 'jsonpath={.clusters[0].cluster.server}'"), api), front(u.getenv("GATEWAY_URL"), gateway)
	toAPI.StartTLS()
	toGateway.Start()
	u.shell(`cp "$KUBECONFIG" proxied; kubectl --kubeconfig proxied config set-cluster kaos-sandbox --insecure-skip-tls-verify --server ` + toAPI.URL)
	return u.with("KUBECONFIG="+u.path("proxied"), "GATEWAY_URL="+toGateway.URL)
}

// every refuses each nth request that is chosen.
func every(n int64, chosen func(*http.Request) bool) func(*http.Request) int {
	var count atomic.Int64
	return func(r *http.Request) int {
		if chosen(r) && count.Add(1)%n == 0 {
			return http.StatusServiceUnavailable
		}
		return 0
	}
}

func TestTheCLIsSpecPassesWhicheverOfItsRequestsIsTurnedAway(t *testing.T) {
	takesLong(t)
	var refused sync.Map
	firstOfItsKind := func(r *http.Request) bool {
		command := r.Header.Get("Kubectl-Command")
		_, again := refused.LoadOrStore(command+r.Method+r.URL.Path, true)
		return command != "" && !again
	}
	u := onSharedSandbox(t).behindProxies(every(1, firstOfItsKind), func(*http.Request) int { return 0 })
	u.Expect(u.suite("--focus=deploys, lists and deletes an agent").succeeds()).To(MatchRegexp(`Retries: \d+`))
}

// This is the measurement in docs/support.md: five whole runs at 2%.
func TestAnUnsteadyTargetGivesTheCleanRunsVerdicts(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t)
	const filter, oneIn, runs = "--label-filter=!examples", 50, 5
	u.suite(filter).succeeds()
	clean := u.result()
	u = u.behindProxies(every(oneIn, func(*http.Request) bool { return true }), every(oneIn, func(r *http.Request) bool { return r.Method != http.MethodPost }))
	for range runs {
		u.Expect(u.suite(filter, "--randomize-all").succeeds()).To(MatchRegexp(`Retries: \d+`))
		u.Expect(u.result().Counts()).To(Equal(clean.Counts()))
		t.Log(u.result().Counts(), "with", u.result().Retries, "retries")
	}
}

func TestAnExpiredTokenEndsTheRunAtOnce(t *testing.T) {
	takesLong(t)
	for _, side := range []string{"API server", "gateway"} {
		var expired atomic.Bool
		refuse := func(mine bool) func(*http.Request) int {
			return func(*http.Request) int { return map[bool]int{true: http.StatusUnauthorized}[mine && expired.Load()] }
		}
		admin := onSharedSandbox(t)
		u := admin.behindProxies(refuse(side == "API server"), refuse(side == "gateway"))
		waiting := u.startWaiting()
		expired.Store(true)
		u.Eventually(waiting.done).WithTimeout(time.Minute).Should(BeClosed(), "the spec itself waits five minutes")
		u.Expect(u.result().Problem).To(HavePrefix("the " + side + " now answers 401"))
		admin.shell("kubectl delete namespaces --wait=false -l kaos-acceptance/run=" + u.result().ID)
	}
}

const policies = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: team-label}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["", kaos.tools], apiVersions: ["*"], operations: [CREATE], resources: [namespaces, secrets, configmaps, agents, mcpservers, modelapis]}]
  validations: [{expression: "has(object.metadata.ownerReferences) || has(object.metadata.labels) && 'team' in object.metadata.labels", message: every object needs a team label}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: team-label}
spec: {policyName: team-label, validationActions: [Deny]}
---
apiVersion: v1
kind: Namespace
metadata: {name: guarded, labels: {team: ai, pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: memory, namespace: guarded}
spec: {hard: {limits.memory: 100Gi}}
`

func TestAnOverlaySatisfiesAClustersPolicies(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t)
	u.shell("kubectl apply -f '" + u.write("policies.yaml", policies) + "'")
	defer u.shell("kubectl delete --wait=false -f policies.yaml; until kubectl create configmap free --dry-run=server; do :; done")
	u.shell("while kubectl create configmap unlabelled --dry-run=server; do :; done")
	u.refused("every object needs a team label", "E2E_OVERLAY")

	manual, err := os.ReadFile("../docs/overlay.yaml")
	u.Expect(err).NotTo(HaveOccurred())
	u.with("E2E_OVERLAY=" + u.write("whole.yaml", string(manual))).suite("--focus=two namespaces").succeeds()

	u = u.with("E2E_NAMESPACE=guarded")
	labelsOnly, _, _ := strings.Cut(string(manual), "  - kinds:")
	u.with("E2E_OVERLAY="+u.write("labels.yaml", labelsOnly)).refused("the cluster refuses to create the pod", "E2E_OVERLAY")
	u.with("E2E_OVERLAY=whole.yaml").suite("--focus=runs a tool call and gives|A manifest with every field|A Hosted ModelAPI|takes container.env").succeeds()
	u.Expect(u.result().Count(report.Passed, "")).To(Equal(9))
}
