package integration

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"

	. "github.com/onsi/gomega"
)

const usersAgent = `kubectl apply -f - <<< '{"apiVersion": "kaos.tools/v1alpha1", "kind": "Agent",
	"metadata": {"name": "mine", "namespace": "my-e2e-data"}, "spec": {"modelAPI": "absent", "model": "m"}}'`

// ours lists the suite's namespaces that are not being deleted.
func (u user) ours() string {
	return u.shell(`kubectl get namespaces -l kaos-acceptance/run --field-selector status.phase=Active -o name`)
}

func TestAUsersDataSurvivesARunACtrlCAndASweep(t *testing.T) {
	u := onSharedSandbox(t)
	u.shell("kubectl create namespace my-e2e-data; " + usersAgent)

	first, second := u.suite("--focus=delegation"), onSharedSandbox(t).suite("--focus=delegation")
	first.succeeds()
	second.succeeds()
	u.Expect(u.result().Components).To(ContainElement(And(HaveField("Name", "operator"), HaveField("Real", false))))
	u.Expect(u.ours()).To(BeEmpty())

	u.with("E2E_KEEP=1").faulty("--focus=unmapped image").fails()
	kept := u.spec("unmapped image").Namespace
	waiting := u.startWaiting()
	u.shell(`kubectl get mcpservers -n ` + kept + ` -o json | sed 's/"namespace": "[^"]*"/"namespace": "my-e2e-data"/' | kubectl create -f -`)
	u.Expect(u.suite("sweep", "--dry-run").succeeds()).To(ContainSubstring("would remove  Namespace " + kept))
	u.Expect(u.shell("kubectl get mcpservers -o name -n " + kept)).To(ContainSubstring("/tools-"))
	u.Expect(u.suite("sweep").succeeds()).To(And(ContainSubstring("removed       Namespace "+kept), ContainSubstring("spared")))
	u.Expect(strings.Fields(u.ours())).To(And(Not(BeEmpty()), Not(ContainElement(ContainSubstring(kept)))))

	waiting.signalGroup(syscall.SIGINT)
	waiting.fails()
	u.Expect(u.ours()).To(BeEmpty())
	u.Expect(u.shell("kubectl get mcpservers -n my-e2e-data -o name")).To(ContainSubstring("/tools-"), "a user's copy of the suite's object")
	u.Expect(u.shell(`kubectl get agent mine -n my-e2e-data -o 'jsonpath={.metadata.deletionTimestamp}{.status.phase}'`)).To(Equal("Waiting"))
}

func TestProcessesStartTheCommonFixturesOnceUnlessEachIsToHaveItsOwn(t *testing.T) {
	for setting, pods := range map[string]int{"E2E_OWN_FIXTURES=0": 3, "E2E_OWN_FIXTURES=1": 6} {
		u := onSharedSandbox(t).with(setting)
		u.suite("--procs=2", "--focus=reports health and readiness|has a card with every field").succeeds()
		first, second := u.spec("reports health"), u.spec("has a card with every")
		u.Expect(first.Namespace).NotTo(Equal(second.Namespace))
		u.Expect(first.Pods+second.Pods).To(Equal(pods), setting)
		u.Expect(u.ours()).To(BeEmpty())
	}
}

func TestTheShippedRoleIsEnoughForOneNamespace(t *testing.T) {
	takesLong(t)
	admin := onSharedSandbox(t).with("SUITE=" + filepath.Join(unpacked, "kaos-acceptance"))
	admin.shell(`kubectl create namespace team; "$SUITE" role | kubectl -n team apply -f -; kubectl -n team create secret generic theirs
		cp "$KUBECONFIG" limited; kubectl --kubeconfig limited config set-credentials kaos-sandbox --token "$(kubectl -n team create token kaos-acceptance)"`)
	u := admin.with("KUBECONFIG=" + admin.path("limited"))
	u.refused("lacks permissions on", "namespaces (create patch delete)", "set E2E_NAMESPACE")
	u.with("E2E_NAMESPACE=default").refused("kaos-acceptance role | kubectl -n default apply -f -")

	u = u.with("E2E_NAMESPACE=team")
	u.suite("--focus=coordinator's delegation|two namespaces|Deleting a resource|takes container.env|dies during").succeeds()
	u.Expect(u.spec("two namespaces")).To(HaveField("Verdict", report.Unsupported))
	u.Expect(u.result().Count(report.Passed, "")).To(Equal(10))

	u.with("E2E_KEEP=1").faulty("--focus=unmapped image").fails()
	u.Expect(u.suite("sweep").succeeds()).To(ContainSubstring("removed       MCPServer team/tools-"))
	u.Eventually(admin.shell).WithArguments("kubectl -n team get agents,mcpservers,modelapis,secrets,configmaps -o name").Should(Equal("secret/theirs"))
}

func TestAGatewayBehindHTTPSAPrefixAndAToken(t *testing.T) {
	takesLong(t)
	const token = "the-gateways-bearer-token"
	u := onSharedSandbox(t)
	behind, _ := url.Parse(u.getenv("GATEWAY_URL"))
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch authorization := r.Header.Get("Authorization"); {
		case r.Host != "example.com":
			http.NotFound(w, r)
		case authorization == "":
			http.Redirect(w, r, "/login?state=private", http.StatusFound)
		case authorization != "Bearer "+token:
			w.WriteHeader(http.StatusForbidden)
		default:
			_ = http.NewResponseController(w).EnableFullDuplex()
			http.StripPrefix("/kaos", httputil.NewSingleHostReverseProxy(behind)).ServeHTTP(w, r)
		}
	}))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	ca := u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))

	u = u.with("GATEWAY_URL=" + front.URL + "/kaos")
	u.refused("certificate is not trusted", "E2E_GATEWAY_CA")
	u = u.with("E2E_GATEWAY_CA=" + ca)
	u.refused("answers 404", "E2E_GATEWAY_HOST")
	u = u.with("E2E_GATEWAY_HOST=example.com")
	u.refused("redirects to /login, probably a login page")
	u = u.with("E2E_GATEWAY_TOKEN_FILE=" + u.write("token", "an-expired-token"))
	u.refused("answers 403 Forbidden")
	u.Expect(u.result().Seconds).To(BeNumerically("<", 8), "a refusal is not waited out")

	u.write("token", token+"\n")
	u.suite("--procs=2", "--focus=streams the backend's reply|kubectl-and-curl").succeeds()
	u.Expect(u.result().Count(report.Passed, "")).To(Equal(2))
	u.Expect(u.shell("grep -rlF " + token + " .")).To(Equal("./token"))
}

func TestLosingTheGatewayEndsTheRunAndStillCleansUp(t *testing.T) {
	u := onSharedSandbox(t)
	behind, _ := url.Parse(u.getenv("GATEWAY_URL"))
	front := httptest.NewServer(httputil.NewSingleHostReverseProxy(behind))
	waiting := u.with("GATEWAY_URL=" + front.URL).startWaiting()

	front.Close()
	waiting.fails()
	u.Expect(u.result().Problem).To(HavePrefix("the gateway has stopped"))
	u.Expect(u.ours()).To(BeEmpty())
}

func TestPreflightNamesWhatIsWrongWithAccess(t *testing.T) {
	takesLong(t)
	u := onSharedSandbox(t)
	closed := httptest.NewServer(nil)
	closed.Close()
	u.with("GATEWAY_URL="+closed.URL).refused("context kaos-sandbox", "the gateway cannot be reached", "correct GATEWAY_URL")
	u.with("E2E_NAMESPACE=absent").refused("E2E_NAMESPACE must name a namespace that exists")
	u.shell("kubectl create namespace strict; kubectl label namespace strict pod-security.kubernetes.io/enforce=restricted")
	u.with("E2E_NAMESPACE=strict").refused("the cluster refuses to create the pod", "violates PodSecurity")
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer broken.Close()
	u.with("GATEWAY_URL="+broken.URL, "E2E_TIMEOUT_SCALE=0.3").refused("the gateway at "+broken.URL, "fails for every path")
	u.with("E2E_CONTEXT=absent").refused(`context "absent" does not exist`)

	u.shell(`cp "$KUBECONFIG" edited`)
	u = u.with("KUBECONFIG=" + u.path("edited"))
	u.shell("kubectl config set-credentials kaos-sandbox --token expired")
	u.refused("the API server answers 401 Unauthorized; log in again")
	u.shell("kubectl config set-cluster kaos-sandbox --server " + closed.URL)
	u.refused("the API server cannot be reached")
	u.with("KUBECONFIG=" + u.path("absent")).refused("no kubeconfig was found")
}
