package cli

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

func TestRolePrintsObjectsThatKubectlCanApply(t *testing.T) {
	g := NewWithT(t)
	var out bytes.Buffer
	cmd := roleCommand()
	cmd.SetOut(&out)
	cmd.SetArgs([]string{})
	g.Expect(cmd.Execute()).To(Succeed())
	g.Expect(cluster.Decode(out.Bytes())).To(HaveExactElements(
		HaveField("GetKind()", "ServiceAccount"), HaveField("GetKind()", "Role"), HaveField("GetKind()", "RoleBinding"),
	))
}
