package session

import (
	"errors"
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

func TestTheHintForAPodThatAnotherCannotReach(t *testing.T) {
	timeout := errors.New("timed out")
	ownFixtures, policies := ContainSubstring("E2E_OWN_FIXTURES"), ContainSubstring("NetworkPolicies")
	for name, c := range map[string]struct {
		unreached, walled error
		unseen            bool
		want              OmegaMatcher
	}{
		"all were reached":                        {nil, nil, true, BeEmpty()},
		"in another namespace":                    {timeout, timeout, false, And(ownFixtures, Not(policies))},
		"in its own, with policies out of sight":  {timeout, nil, true, And(policies, Not(ownFixtures))},
		"in another, with policies out of sight":  {timeout, timeout, true, And(policies, ownFixtures)},
		"in its own, with none of the operator's": {timeout, nil, false, BeEmpty()},
	} {
		s := New(Input{}, io.Discard)
		s.Info.OperatorPolicies.Unseen = c.unseen
		s.Deployer = &deploy.Deployer{Unreached: c.unreached, Walled: c.walled, Common: &deploy.App{Bundle: &cluster.Bundle{ForAllProcesses: true}}}
		NewWithT(t).Expect(s.networkHint()).To(c.want, name)
	}
}
