package egress

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
)

// A network plays a cluster's, for a Check.
type network struct {
	enforces, walled, unreachable, flaky bool
	proxyErr, peerErr                    error

	opened, confined bool
	dials            int
}

func (n *network) check() Check {
	return Check{
		Connect: func(context.Context) (string, error) {
			n.dials++
			if n.confined && n.proxyErr != nil {
				return "", n.proxyErr
			}
			if n.unreachable || n.walled && !n.opened || n.enforces && n.confined || n.flaky && n.dials%3 != 1 {
				return "timed out", nil
			}
			return "", nil
		},
		Open: func(context.Context) error {
			n.opened = true
			return nil
		},
		Confine: func(context.Context) error {
			n.confined = true
			return nil
		},
		PeerIsUp: func(context.Context) error { return n.peerErr },
		Limit:    100 * time.Millisecond,
	}
}

func TestOnlyAPolicyThatWasSeenAtWorkPasses(t *testing.T) {
	const unenforced = "does not enforce"
	const unchecked = "could not be checked"
	for name, c := range map[string]struct {
		network network
		refusal string
	}{
		"enforced":                        {network{enforces: true}, ""},
		"enforced, in walled namespaces":  {network{enforces: true, walled: true}, ""},
		"not enforced":                    {network{}, unenforced},
		"only ingress is enforced":        {network{walled: true}, unenforced},
		"not enforced, and packets drop":  {network{flaky: true}, unenforced},
		"the peer was never within reach": {network{enforces: true, unreachable: true}, unchecked},
		"the peer has gone":               {network{enforces: true, peerErr: errors.New("restarted")}, unchecked},
		"the proxy does not answer":       {network{enforces: true, proxyErr: errors.New("502")}, unchecked},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			err := c.network.check().Run(t.Context())
			if c.refusal == "" {
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(c.network.confined).To(BeTrue())
				return
			}
			g.Expect(err).To(HaveOccurred())
			g.Expect(failure.FromError(err).Cause).To(And(ContainSubstring(c.refusal), ContainSubstring("--isolation=none")))
		})
	}
}
