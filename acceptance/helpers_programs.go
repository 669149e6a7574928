package acceptance

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
)

var (
	//go:embed programs/custom_agent.py
	customAgentProgram string
	//go:embed programs/identity_library.py
	identityLibraryProgram string
)

// customAgent deploys an Agent that runs a program of ours in place of KAOS's server.
func customAgent(ctx context.Context, program string) gateway.Agent {
	GinkgoHelper()
	return load("agent/workshop.yaml").RunPython("workshop", program).Deploy(ctx).Agent("workshop")
}

// runRoute calls the Python function behind one of a custom agent's own routes, and gives what it returned.
func runRoute(ctx context.Context, agent gateway.Agent, path string, arguments script.Args) json.RawMessage {
	GinkgoHelper()
	query := url.Values{}
	for name, value := range arguments {
		query.Set(name, fmt.Sprint(value))
	}
	var result json.RawMessage
	Expect(agent.JSON(ctx, http.MethodPost, path+"?"+query.Encode(), nil, &result)).To(Succeed())
	return result
}
