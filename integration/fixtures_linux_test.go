package integration

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

func TestAFixtureThatBreaksBlocksItsSpecsAndIsNamed(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	blockedBy := func(fixture string) OmegaMatcher {
		return And(HaveField("Verdict", report.Blocked), HaveField("Failure.Cause", MatchRegexp(`^the fixture \S+ \S+/`+fixture)))
	}

	u.faulty("--focus=loses the recording model").fails()
	u.Expect(u.spec("loses the recording model")).To(blockedBy("shared-recorder"))

	u.with("E2E_DEFECT=container-env-dropped").faulty("--focus=needs a fixture's variables").fails()
	u.Expect(u.spec("needs a fixture's variables")).
		To(And(blockedBy("common-bare"), HaveField("Failure.Observed", ContainSubstring("TASK_STORE_TYPE of container.env"))))
}
