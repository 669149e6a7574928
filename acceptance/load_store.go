package acceptance

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// storeUnderLoad has the load specs of a store whose window is four turns.
func storeUnderLoad(app **suite.App, name string) {
	const window = 4

	It("keeps a long fact whole", Label("load"), func(ctx SpecContext) {
		store, owner := (*app).Store(name), someone()
		fact := longText("A fact.", 20_000) + "That is all."
		remember(ctx, store, window, owner, fact)
		Expect(store.Facts(ctx, owner.At("user"))).To(HaveExactElements(fact))
	})

	It("keeps the turns that dozens write at once, each in its own window", Label("load"), func(ctx SpecContext) {
		store := (*app).Store(name)
		var owners []gateway.Owner
		var writes []func() (gateway.Response, error)
		for i := range dozens {
			owner := someone()
			owners = append(owners, owner)
			writes = append(writes, inBackground(func() (gateway.Response, error) {
				return store.Write(ctx, gateway.Turns(owner, fmt.Sprint("turn ", i)))
			}))
		}

		for _, write := range writes {
			Expect(write()).To(AnswerWith(http.StatusOK, `{accepted: true, degraded: false}`))
		}
		for i, owner := range owners {
			Expect(store.List(ctx, owner.At("session"))).To(HaveField("Window", HaveExactElements(fmt.Sprint("turn ", i))))
		}
	})
}
