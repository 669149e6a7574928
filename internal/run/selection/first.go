package selection

import (
	"math"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
)

// Order makes the specs of First start before all others. It must come before Ginkgo builds its tree.
// An ordered container is still one piece, and starts from its top.
func (p Plan) Order(config *types.SuiteConfig) {
	if len(p.First) == 0 {
		return
	}
	// Otherwise Ginkgo moves only outermost containers, and a source's specs are all in one.
	config.RandomizeAllSpecs = true
	ginkgo.AddTreeConstructionNodeArgsTransformer(func(node types.NodeType, _ ginkgo.Offset, text string, args []any) (string, []any, []error) {
		if node != types.NodeTypeIt {
			return text, args, nil
		}
		containers := ginkgo.CurrentTreeConstructionNodeReport().FullText()
		if slices.Contains(p.First, strings.TrimPrefix(containers+" "+text, " ")) {
			args = append(args, ginkgo.SpecPriority(math.MaxInt32))
		}
		return text, args, nil
	})
}
