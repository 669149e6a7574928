package runner

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
)

func TestADirectCallNamesTheUserOnlyIfEveryAgentDoes(t *testing.T) {
	asks := func(caller, server, user string) reader.Exchange {
		return reader.Exchange{Kind: proxy.Tool, Caller: caller, To: server, Request: reader.Message{Headers: map[string]string{principalHeader: user}}}
	}
	for _, c := range []struct {
		exchanges []reader.Exchange
		names     bool
	}{
		{[]reader.Exchange{asks("Agent.a", "bank", "ann"), asks("Agent.b", "other", "")}, true},
		{[]reader.Exchange{asks("Agent.a", "bank", "")}, false},
		{[]reader.Exchange{asks("Agent.a", "bank", "the agent itself")}, false},
		{[]reader.Exchange{asks("Agent.a", "bank", "ann"), asks("Agent.b", "bank", "")}, false},
		{[]reader.Exchange{asks(proxy.Suite, "bank", "ann")}, false},
		{nil, false},
	} {
		g := NewWithT(t)
		playing := &Case{Runner: &Runner{}, users: map[string]bool{}}
		turn := format.Turn{As: "ann", Call: &format.DirectCall{Server: "bank"}}
		playing.learnIdentity(turn, reader.Record{Exchanges: c.exchanges})
		if c.names {
			g.Expect(playing.identity(turn)).To(Equal([]string{principalHeader, "ann"}))
		} else {
			g.Expect(playing.identity(turn)).To(BeEmpty(), "%v", c)
			g.Expect(playing.NewRemarks()).To(HaveLen(1))
		}
	}
}
