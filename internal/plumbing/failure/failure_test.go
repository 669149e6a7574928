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
	var observer *Observer
	observer = Observe(NewGomega(func(string, ...int) { got, _ = observer.Failure() }))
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

func TestNoWayOfWritingAnAssertionLosesItsValues(t *testing.T) {
	var got Failure
	var o *Observer
	o = Observe(NewGomega(func(string, ...int) { got, _ = o.Failure() }))
	o.SetDefaultEventuallyTimeout(time.Millisecond)
	o.EnforceDefaultTimeoutsWhenUsingContexts()
	three := func() int { return 3 }
	first := func(numbers ...int) int { return numbers[0] }

	for name, fail := range map[string]func(){
		"Ω":                      func() { o.Ω(3).Should(Equal(4)) },
		"ExpectWithOffset":       func() { o.ExpectWithOffset(1, 3).To(Equal(4)) },
		"WithOffset":             func() { o.Expect(3).WithOffset(1).To(Equal(4)) },
		"Error":                  func() { o.Expect(0, 3).Error().To(Equal(4)) },
		"EventuallyWithOffset":   func() { o.EventuallyWithOffset(1, three).Should(Equal(4)) },
		"ConsistentlyWithOffset": func() { o.ConsistentlyWithOffset(1, three).Should(Equal(4)) },
		"To":                     func() { o.Eventually(three).To(Equal(4)) },
		"WithPolling":            func() { o.Eventually(three).WithPolling(time.Millisecond).Should(Equal(4)) },
		"Within and ProbeEvery":  func() { o.Eventually(three).Within(time.Millisecond).ProbeEvery(time.Millisecond).Should(Equal(4)) },
		"MustPassRepeatedly":     func() { o.Eventually(three).MustPassRepeatedly(2).Should(Equal(4)) },
		"WithContext":            func() { o.Eventually(three).WithContext(t.Context()).Should(Equal(4)) },
		"a variadic function":    func() { o.Eventually(first).WithArguments(3, 4).Should(Equal(4)) },
		"a value":                func() { o.Eventually(3).Should(Equal(4)) },
	} {
		got = Failure{}
		fail()
		NewWithT(t).Expect(got).To(Equal(Failure{Expected: "4", Observed: "3"}), name)
	}
}
