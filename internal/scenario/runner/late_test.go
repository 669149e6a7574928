package runner

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
)

func TestALateRequestBelongsToTheLastCaseThatCalledItsServer(t *testing.T) {
	call := func(server string, at int64) []reader.Event {
		return []reader.Event{{Kind: proxy.Tool, To: server, Began: at}}
	}
	late := func(server string, at int64, name string) reader.Late {
		return reader.Late{Step: checker.Step{Unscripted: name}, Servers: []string{server}, At: at}
	}
	var h history
	var first, second, third Past
	h.addBetween(reader.Reading{Late: []reader.Late{late("bank", 1, "at the start")}})
	h.addTurn(&first, format.Turn{}, reader.Reading{Events: call("bank", 10)})
	h.addTurn(&second, format.Turn{}, reader.Reading{Events: call("mail", 20), Late: []reader.Late{late("bank", 21, "during another case")}})
	h.addBetween(reader.Reading{Late: []reader.Late{late("bank", 25, "between two"), late("queue", 26, "of a server that none called")}})
	h.addTurn(&third, format.Turn{}, reader.Reading{
		Events: call("bank", 31),
		Late:   []reader.Late{late("bank", 30, "before the next call"), late("bank", 32, "after it")},
	})

	named := func(name string) any { return HaveField("Unscripted", name) }
	g := NewWithT(t)
	g.Expect(first.Late.Steps).To(HaveExactElements(named("during another case"), named("between two"), named("before the next call")))
	g.Expect(second.Late.Steps).To(HaveExactElements(named("of a server that none called")))
	g.Expect(third.Late.Steps).To(HaveExactElements(named("after it")))
}
