package failure

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAFailedAssertionIsAValue(t *testing.T) {
	type order struct {
		Item  string
		Sizes []int
	}
	var got Failure
	observer := &Observer{}
	observer.Gomega = NewGomega(func(string, ...int) { got, _ = observer.Failure() })
	typed, tea := &Failure{Expected: "to be Ready", Observed: "Pending", Layer: "operator"}, order{"tea", []int{1, 2}}
	count := func(context.Context, string) (int, error) { return 3, nil }

	for want, fail := range map[Failure]func(){
		{Expected: "2", Observed: "1"}:                                       func() { observer.Expect(1).To(Equal(2)) },
		{Expected: "some", Observed: `""`}:                                   func() { observer.Expect("").To(Equal("some")) },
		{Expected: "x", Observed: "Expected\nto equal"}:                      func() { observer.Expect("Expected\nto equal").Should(Equal("x")) },
		{Object: "the pods of x", Expected: "to have len 1", Observed: "[]"}: func() { observer.Expect([]int{}).To(HaveLen(1), "the pods of %s", "x") },
		{Object: "Sizes", Expected: "exactly [2, 1]", Observed: "[1, 2]"}: func() {
			observer.Expect(tea).To(And(HaveField("Item", "tea"), HaveField("Sizes", HaveExactElements(2, 1))))
		},
		{Expected: "no error", Observed: "refused"}: func() { observer.Expect(0, errors.New("refused")).To(Equal(0)) },
		{Expected: "no error", Observed: "lost"}:    func() { observer.Expect(errors.New("lost")).NotTo(HaveOccurred()) },
		*typed:                                      func() { observer.Expect(fmt.Errorf("waiting: %w", typed)).To(Succeed()) },
		{Expected: "4", Observed: "3"}: func() {
			observer.Eventually(t.Context(), count).WithArguments("key").WithTimeout(time.Millisecond).Should(Equal(4))
		},
		{Expected: "not 3", Observed: "3"}: func() { observer.Consistently(t.Context(), count).WithArguments("key").ShouldNot(Equal(3)) },
	} {
		fail()
		NewWithT(t).Expect(got).To(Equal(want))
	}
}
