package script

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func TestTheMockGetsEachReplyBackAsItWasBuilt(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		g := NewWithT(r)
		text, argument := rapid.String().Draw(r, "text")+"$(HOME)", rapid.String().Draw(r, "argument")

		value, err := Mock(Call("a", Args{"x": argument}).And(Call("b", nil)), Say(text))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(value).NotTo(ContainSubstring("$"))
		var entries []string
		g.Expect(json.Unmarshal([]byte(value), &entries)).To(Succeed())
		quoted, _ := json.Marshal(argument)
		g.Expect(entries).To(HaveExactElements(
			MatchJSON(fmt.Sprintf(`{"tool_calls": [{"id": "call_1_1", "name": "a", "arguments": {"x": %s}}, {"id": "call_1_2", "name": "b", "arguments": {}}]}`, quoted)),
			text,
		))
	})
}

func TestTheMockRefusesWhatItCannotPlay(t *testing.T) {
	for _, reply := range []Reply{Refuse(400, "no"), Say("a").Held(), Say("a").Forever(), Say("a").And(Call("b", nil)), Say(`{"tool_calls": []}`)} {
		NewWithT(t).Expect(Mock(Say("fine"), reply)).Error().To(MatchError(HavePrefix("reply 2: ")))
	}
}
