package reader

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheFirstOfferIsReadInEitherAPI(t *testing.T) {
	const tool = `"name": "sell", "description": "Sells.", "parameters": {"type": "object"}`
	request := func(to, path, body string) Exchange {
		return Exchange{Kind: "model", To: to, Method: "POST", Path: path, Request: Message{Text: body, Size: len(body)}}
	}
	for path, body := range map[string]string{
		chatPath: `{"model": "m", "messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}],
			"tools": [{"type": "function", "function": {` + tool + `}}]}`,
		responsesPath: `{"model": "m", "instructions": "Be kind.", "input": "Hi", "tools": [{"type": "function", ` + tool + `}]}`,
	} {
		g := NewWithT(t)
		record := Record{Exchanges: []Exchange{request("other", path, "{}"), request("desk", path, body)}}
		g.Expect(FirstOffer(record, "desk")).To(Equal(&Offer{
			Model: "m", Instructions: []string{"Be kind."},
			Tools: []Definition{{Name: "sell", Description: "Sells.", Parameters: []byte(`{"type": "object"}`)}},
		}))
		g.Expect(FirstOffer(record, "other")).Error().To(MatchError(ContainSubstring("was not understood")))
		g.Expect(FirstOffer(record, "silent")).To(BeNil())
	}
}
