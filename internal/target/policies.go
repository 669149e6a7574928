package target

import (
	"context"
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// PoliciesNote tells the user what a run does about the operator's NetworkPolicies.
const PoliciesNote = "Note: KAOS gives each workload a NetworkPolicy that admits only the gateway and the operator. " +
	"Each workload of this run gets a second one, which lets the suite's own pods through"

// detectPolicies finds out whether the operator closes a workload to other pods, and whether this user can open it.
func (t *Target) detectPolicies(ctx context.Context, workload cluster.Ref) (err error) {
	if t.OperatorPolicies, err = workload.OperatorPolicies(ctx); err != nil || !t.OperatorPolicies.Any() {
		return err
	}
	lacking, err := t.lackingPermissions(ctx, [][3]string{{networkingv1.GroupName, "networkpolicies", "create patch"}})
	if lacking != "" {
		return fmt.Errorf("KAOS's NetworkPolicies shut out the suite's own pods, and to let them through this user lacks permissions on %s; "+
			"`kaos-acceptance role` prints a Role that has them", lacking)
	}
	return err
}
