package worker

import (
	"runtime"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
)

// machinery lists the packages that stand between a spec and its failure.
var machinery = []string{
	"runtime",
	"reflect",
	"github.com/onsi/ginkgo/v2",
	"github.com/onsi/gomega",
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure",
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker",
	"github.com/kaos-acceptance/kaos-acceptance/support/suite",
}

// specsOwnLine finds the nearest caller that is neither machinery nor marked by GinkgoHelper.
// skip is the first that is no machinery, counted from this function's caller.
func specsOwnLine() (skip int, location string) {
	for depth := 1; ; depth++ {
		counter, _, _, found := runtime.Caller(depth)
		if !found {
			return 0, ""
		}
		if !isMachinery(runtime.FuncForPC(counter).Name()) {
			return depth - 1, checkout.Source(types.NewCodeLocation(depth).String())
		}
	}
}

func isMachinery(function string) bool {
	return slices.ContainsFunc(machinery, func(path string) bool {
		return strings.HasPrefix(function, path+".") || strings.HasPrefix(function, path+"/")
	})
}
