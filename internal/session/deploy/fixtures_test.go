package deploy

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

func TestWhatAPodLacksOfItsResource(t *testing.T) {
	const (
		fromSecret = "{name: A, valueFrom: {secretKeyRef: {name: keys, key: a}}}"
		override   = "podSpec: {containers: [{name: agent, env: [{name: A, value: mine}]}]}"
		key        = "proxyConfig: {apiKey: {valueFrom: {secretKeyRef: {name: keys, key: a}}}}"
	)
	for name, c := range map[string]struct {
		spec, env string
		want      []string
	}{
		"nothing":    {"container: {env: [" + fromSecret + "]}", "{name: B}, " + fromSecret, nil},
		"a variable": {"container: {env: [{name: A, value: a}]}", "", []string{"A of container.env"}},
		"its source": {"container: {env: [" + fromSecret + "]}", "{name: A}", []string{"A of container.env"}},
		"no default of the API's": {
			"container: {env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}]}", "{name: A, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: x}}}", nil,
		},
		"no override":   {override, "{name: A, value: theirs}, {name: A, value: mine}", nil},
		"the last word": {override, "{name: A, value: mine}, {name: A, value: theirs}", []string{"A of podSpec"}},
		"no key":        {key, fromSecret, nil},
		"the key":       {key, "{name: A}", []string{"the Secret of apiKey"}},
	} {
		g := NewWithT(t)
		resources, err := cluster.Decode([]byte("spec: {" + c.spec + "}"))
		var pod corev1.PodSpec
		g.Expect(errors.Join(err, yaml.Unmarshal([]byte("containers: [{env: ["+c.env+"]}]"), &pod))).To(Succeed())
		g.Expect(askedOf(resources[0]).lostIn(pod)).To(Equal(c.want), name)
	}
}

func TestABrokenFixtureIsNamedAndKeepsItsCause(t *testing.T) {
	g := NewWithT(t)
	cause := fmt.Errorf("%w: %w", ErrSharedBroken, &failure.Failure{Observed: "no pod", Layer: failure.InCluster})
	err := brokenFixture(cluster.Ref{Kind: cluster.Agent, Namespace: "ns", Name: "common"}, cause)

	g.Expect(err).To(And(MatchError(ErrSharedBroken), MatchError(HavePrefix("the fixture Agent ns/common is broken"))))
	g.Expect(failure.FromError(err)).To(And(
		HaveField("Cause", ContainSubstring("Agent ns/common")), HaveField("Observed", "no pod"), HaveField("Layer", failure.InCluster),
	))
}

func TestAFixtureThatIsKnownToBeBrokenIsNotWaitedForAgain(t *testing.T) {
	g := NewWithT(t)
	app, _ := load(g, "here", "", "separate.yaml")
	d, broken := app.deployer, errors.New("broken")
	d.Common.starting["common-tools"] = true
	d.health.broken[d.Common.Ref("common-tools")] = broken

	g.Expect(d.Common.Await(t.Context(), "common-tools")).To(MatchError(broken))
	g.Expect(d.MetBrokenFixture()).To(BeTrue())
	d.ForgetLastSpec()
	g.Expect(d.MetBrokenFixture()).To(BeFalse())
}
