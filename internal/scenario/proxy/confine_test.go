package proxy

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const usersPolicies = `
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: in}, spec: {podSelector: {}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: both}, spec: {podSelector: {}, egress: [{}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: out}, spec: {podSelector: {}, policyTypes: [Egress]}}
---
{apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: {name: world}, specs: [{egress: [{toEntities: [world]}]}]}
`

func TestNoEgressRuleOfTheUsersOrTheProxysIsLeft(t *testing.T) {
	g := NewWithT(t)
	objects, err := cluster.Decode([]byte(usersPolicies))
	g.Expect(err).NotTo(HaveOccurred())
	var l Layout
	for _, o := range objects {
		l.Copy.Put(manifest.Object{Unstructured: o})
	}
	l.openPolicies()

	l.Confine(nil)
	g.Expect(l.Copy.Objects).To(HaveExactElements(HaveField("GetName()", "in"), HaveField("GetName()", "both"), HaveField("GetName()", Name)))
	g.Expect(format.JSON(l.objects())).NotTo(MatchRegexp(`[eE]gress`))
	g.Expect(l.Changes).To(ContainElements(
		HavePrefix("NetworkPolicy/both has lost its egress rules"),
		HavePrefix("NetworkPolicy/out is not applied"),
		HavePrefix("CiliumNetworkPolicy/world is not applied"),
	))
}
