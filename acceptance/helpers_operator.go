package acceptance

import (
	"context"
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
)

// beServedAt matches a ready resource whose endpoint is its Service, which has that prefix.
func beServedAt(ref cluster.Ref, servicePrefix string) OmegaMatcher {
	endpoint := fmt.Sprintf("http://%s-%s.%s.svc.cluster.local:8000", servicePrefix, ref.Name, ref.Namespace)
	return And(BeReady(), HaveField("Status.Endpoint", endpoint))
}

// beHeld matches a resource that is not ready, in that phase, with a message that names each cause.
func beHeld(phase string, causes ...string) OmegaMatcher {
	return And(HaveField("Status.Phase", phase), HaveField("Status.Ready", false),
		HaveField("Status.Message", And(Not(BeEmpty()), naming(causes...))))
}

// forEachKind gives a table an entry for each resource in manifests/separate.yaml.
func forEachKind() []TableEntry {
	return []TableEntry{Entry("for a ModelAPI", "model"), Entry("for an MCPServer", "tools"), Entry("for an Agent", "agent")}
}

// withChildren waits until the operator has made a resource's children.
func withChildren(ctx context.Context, ref cluster.Ref) cluster.Ref {
	GinkgoHelper()
	Eventually(ctx, ref.Children).Should(ConsistOf("Deployment", "Service", "HTTPRoute"))
	return ref
}

// conditionsOf gives each condition as "Type=Status".
func conditionsOf(ctx context.Context, ref cluster.Ref) ([]string, error) {
	object, err := ref.Object(ctx)
	if err != nil {
		return nil, err
	}
	text, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var resource struct {
		Status struct {
			Conditions []struct{ Type, Status string }
		}
	}
	if err := json.Unmarshal(text, &resource); err != nil {
		return nil, err
	}
	var conditions []string
	for _, condition := range resource.Status.Conditions {
		conditions = append(conditions, condition.Type+"="+condition.Status)
	}
	return conditions, nil
}
