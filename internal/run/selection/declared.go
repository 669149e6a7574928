package selection

import (
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
)

// declaredLabel tells the specs that a source has declared from those that the program has registered.
// Ginkgo keeps both in its one tree, and a run has only one kind.
const declaredLabel = "declared-by-a-source"

var declare = func() {}

// Ginkgo calls this body whenever it builds the tree. The container has no text, so it adds none to a spec's.
var _ = ginkgo.Describe("", ginkgo.Label(declaredLabel), func() { declare() })

// Declare sets the function that declares a source's specs, in place of any earlier one.
func Declare(specs func()) { declare = specs }

// SpecsIn gives those specs of Ginkgo's report that are of the plan's kind.
func (p Plan) SpecsIn(whole ginkgo.Report) []types.SpecReport {
	return slices.DeleteFunc(whole.SpecReports.WithLeafNodeType(types.NodeTypeIt), func(spec types.SpecReport) bool {
		return slices.Contains(spec.Labels(), declaredLabel) != p.Declared
	})
}

func specOf(spec types.SpecReport) Spec {
	texts := slices.Concat(spec.ContainerHierarchyTexts, []string{spec.LeafNodeText})
	labels := spec.Labels()
	if slices.Contains(labels, declaredLabel) {
		texts = texts[1:]
		labels = slices.DeleteFunc(labels, func(label string) bool { return label == declaredLabel })
	}
	return Spec{
		Text:      spec.FullText(),
		Labels:    labels,
		Container: texts[0],
		Location:  checkout.Source(spec.LeafNodeLocation.String()),
		Ordered:   spec.IsInOrderedContainer,
		Chosen:    spec.State == types.SpecStatePassed,
		Pending:   spec.State == types.SpecStatePending,
	}
}
