package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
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

// forEachSort is forEachKind with both modes of a ModelAPI, as manifests/operator names them.
func forEachSort() []TableEntry {
	return []TableEntry{
		Entry("for a Proxy", "model"), Entry("for a Hosted model", "hosted"),
		Entry("for an MCPServer", "tools"), Entry("for an Agent", "agent"),
	}
}

// inSpec makes a patch of some fields of a spec, in YAML's flow style, which may be indented with tabs.
func inSpec(fields string) string { return "spec: {" + strings.ReplaceAll(fields, "\t", " ") + "}" }

// edit changes the spec of a resource, or creates it so. A schema that refuses the change fails the spec.
func edit(ctx context.Context, app *suite.App, name, fields string, args ...any) cluster.Ref {
	GinkgoHelper()
	Expect(app.Edit(name, inSpec(fields), args...).TryApply(ctx, name)).To(Succeed())
	return app.Get(name)
}

// awaitRest waits until the operator, Kubernetes and the gateway have all had their turn with a parked resource.
// No event is then on its way that could make the operator look at it again.
func awaitRest(ctx context.Context, ref cluster.Ref) {
	GinkgoHelper()
	Eventually(ctx, ref.HTTPRoute).WithTimeout(suite.Limits().Route).Should(BeAccepted())
	Eventually(ctx, ref.Deployment).Should(HaveShape(`{status: {replicas: 1, updatedReplicas: 1}}`))
	Eventually(ctx, ref.Object).Should(HaveShape(`{status: {deployment: {replicas: 1, updatedReplicas: 1}}}`))
}

// leadTo matches an address of a resource: its endpoint, or its route where KAOS sends calls through the gateway.
func leadTo(ctx context.Context, ref cluster.Ref) OmegaMatcher {
	GinkgoHelper()
	return And(Not(BeEmpty()), Or(Equal(must(ref.State(ctx)).Status.Endpoint), HaveSuffix(ref.Path())))
}

// haveVariable matches a container with a variable of that shape.
func haveVariable(template string, args ...any) OmegaMatcher {
	return HaveField("Env", ContainElement(HaveShape(template, args...)))
}

// configMapOf reads the ConfigMap of a Proxy.
func configMapOf(ctx context.Context, model cluster.Ref) (*corev1.ConfigMap, error) {
	config := &corev1.ConfigMap{}
	return config, model.Beside(ctx, "litellm-config-"+model.Name, config)
}

// configOf reads LiteLLM's configuration in it.
func configOf(ctx context.Context, model cluster.Ref) (json.RawMessage, error) {
	config, err := configMapOf(ctx, model)
	if err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON([]byte(config.Data["config.yaml"]))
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
