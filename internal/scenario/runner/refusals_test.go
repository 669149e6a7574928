package runner

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
)

func TestARefusalBelongsToATurnOnlyWhileItsPodServesACall(t *testing.T) {
	events := []reader.Event{
		{Kind: proxy.Peer, Caller: "Agent.desk", To: "billing", Began: 10, Ended: 50},
		{Kind: proxy.Tool, Caller: "Agent.billing", To: "ledger", Began: 20, Ended: 30},
		{Kind: proxy.Tool, Caller: proxy.Suite, To: "hanging", Began: 60},
	}
	const remark = "a remark"
	for name, c := range map[string]struct {
		kind, name string
		called, at int64
		want       string
	}{
		"the agent that was asked":         {"Agent", "desk", 0, 5, "desk"},
		"a peer at work":                   {"Agent", "billing", 0, 15, "billing"},
		"a peer before its task":           {"Agent", "billing", 0, 5, remark},
		"a tool at work":                   {"MCPServer", "ledger", 0, 25, "billing"},
		"a tool after its call":            {"MCPServer", "ledger", 20, 35, remark},
		"another server meanwhile":         {"MCPServer", "crm", 25, 25, remark},
		"a call that has not ended":        {"MCPServer", "hanging", 0, 99, ""},
		"a service that the tool called":   {"Pod", "mailer-1", 22, 25, "billing"},
		"a service that nobody has called": {"Pod", "mailer-1", 1, 25, remark},
	} {
		refusal := podnet.Refusal{Kind: c.kind, Name: c.name, Host: "a.example", At: time.Unix(0, c.at), Called: time.Unix(0, c.called)}
		var turn Turn
		others := turn.addRefusals([]podnet.Refusal{refusal, refusal}, "desk", events)
		if c.want == remark {
			NewWithT(t).Expect(others).To(HaveLen(2), name)
		} else {
			NewWithT(t).Expect(turn.Steps).To(HaveExactElements(HaveField("Agent", c.want)), name)
		}
	}
}

func TestIgnoreHostsCoversTheNamesUnderAHost(t *testing.T) {
	s := format.Scenario{IgnoreHosts: []string{"Sentry.io", "10.0.0.5:8125", "stats.example:80"}}
	for host, want := range map[string]bool{
		"sentry.io": true, "o1.ingest.sentry.io:443": true, "sentry.io:443/api": true, "10.0.0.5:8125": true, "stats.example": true,
		"notsentry.io": false, "sentry.io.example": false, "10.0.0.5:25": false, "110.0.0.5:8125": false, "a.example:80/x.sentry.io": false,
	} {
		NewWithT(t).Expect(s.Ignores(host)).To(Equal(want), host)
	}
}
