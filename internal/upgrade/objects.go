package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

var ofOperator = Label(verdict.AboutPrefix + component.Operator)

// settle waits until a workload's pods are all of its newest template, and answer.
func (c *check) settle(ctx context.Context, at site, o Object) {
	GinkgoHelper()
	if err := c.run.AwaitServing(ctx, deploy.Workload{Ref: at.namespace.Existing(o.Kind, o.Name), Hidden: o.Hidden, Settled: true}); err != nil {
		worker.FailAt("", failure.FromError(err))
	}
}

func (c *check) objectSpecs() {
	// each gives every workload as it was and as it is.
	each := func(ctx context.Context, visit func(was, is Object)) {
		GinkgoHelper()
		Expect(c.eachWorkload(func(at site, o *Object) error {
			now, err := o.observe(ctx, at.namespace)
			visit(*o, now)
			return err
		})).To(Succeed())
	}

	It("every resource is Ready, and its route answers", ofOperator, func(ctx SpecContext) {
		Expect(c.eachWorkload(func(at site, o *Object) error {
			c.settle(ctx, at, *o)
			return nil
		})).To(Succeed())
		if !c.After {
			return
		}
		var restarted, kept []string
		each(ctx, func(was, is Object) {
			if slices.Equal(was.Pods, is.Pods) {
				kept = append(kept, was.Kind+" "+was.Name)
			} else {
				restarted = append(restarted, was.Kind+" "+was.Name)
			}
		})
		for title, names := range map[string][]string{"Pods restarted": restarted, "Pods that kept running": kept} {
			c.note(strings.TrimSuffix(fmt.Sprintf("%s (%d): %s", title, len(names), strings.Join(names, ", ")), ": "))
		}
	})
	if !c.After {
		return
	}

	if !c.SameVersion {
		It("a version or the agents' image has changed", func(ctx SpecContext) {
			if !c.state.upgradedTo(c.run.Info.Components) && c.onOneImage(ctx) {
				worker.FailAt(c.State, failure.Failure{
					Cause:    "nothing was upgraded; upgrade KAOS first, or add --same-version",
					Expected: "other versions than before",
					Observed: c.run.Info.Components.String(),
				})
			}
		})
	}

	It("every resource is the same object", ofOperator, func(ctx SpecContext) {
		each(ctx, func(was, is Object) { Expect(is.UID).To(Equal(was.UID), "the uid of %s %s", was.Kind, was.Name) })
	})

	It("every resource keeps every field", ofOperator, func(ctx SpecContext) {
		var lost []string
		each(ctx, func(was, is Object) { lost = append(lost, was.lostIn(is)...) })
		Expect(lost).To(BeEmpty())
	})
}

// changeSpecs come last, since they use the objects up. Each takes one that the later ones do not need.
func (c *check) changeSpecs() {
	for _, role := range []string{"worker", "store", "tools", "model"} {
		o := c.state.Groups[0].find(role)
		if o.Name == "" {
			continue
		}
		It("an old "+o.Kind+" accepts an edit, and then a delete", ofOperator, func(ctx SpecContext) {
			if c.red {
				Skip("it would use up the objects, which a red run keeps")
			}
			c.usedUp = role == "model"
			at, value := c.sites[0], unique.Text("edited")
			ref := at.namespace.Existing(o.Kind, o.Name)
			live, err := ref.Object(ctx)
			if err == nil && live.GetLabels()[cluster.RunLabel] != c.state.Run {
				err = errors.New(ref.String() + " is not the one that upgrade before made, so it is left alone")
			}
			Expect(err).NotTo(HaveOccurred())

			patch := fmt.Appendf(nil, `{"spec": {"container": {"env": [{"name": "UPGRADE_CHECK", "value": %q}]}}}`, value)
			Expect(at.namespace.Patch(ctx, live, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
			Eventually(ctx, func(ctx context.Context) (map[string]string, error) {
				if state, _ := ref.State(ctx); state.IsRefused() {
					return nil, StopTrying(state.GomegaString())
				}
				return ref.Env(ctx)
			}).Should(HaveKeyWithValue("UPGRADE_CHECK", value), "the Deployment of %s", ref)
			c.settle(ctx, at, o)

			Expect(at.namespace.Delete(ctx, live)).To(Succeed())
			Eventually(ctx, ref.Exists).Should(BeFalse(), "whether %s exists", ref)
			Eventually(ctx, ref.Children).WithTimeout(c.run.Info.Limits.Ready).Should(BeEmpty(), "the children of %s", ref)
		})
	}
}
