package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// A workflowStep is one of a workflow or of the Action.
type workflowStep struct {
	ID, Uses  string
	With, Env map[string]string
}

// runAction runs the Action's own step as a runner would, with the inputs that a workflow gives it.
func (u user) runAction(with map[string]string) job {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []workflowStep }
	}
	text, _ := os.ReadFile("../action.yml")
	u.Expect(yaml.Unmarshal(text, &action)).To(Succeed())
	inputs := map[string]string{}
	for name, input := range action.Inputs {
		inputs["${{ inputs."+name+" }}"] = input.Default
	}
	for name, value := range with {
		u.Expect(action.Inputs).To(HaveKey(name))
		inputs["${{ inputs."+name+" }}"] = value
	}
	var step workflowStep
	u.Expect(action.Runs.Steps).To(ContainElement(HaveField("ID", "run"), &step))
	for name, expression := range step.Env {
		u = u.with(name + "=" + inputs[expression])
	}
	u = u.with("PATH="+unpacked+":/usr/bin:/bin", "GITHUB_OUTPUT="+u.path("output"), "GITHUB_STEP_SUMMARY="+u.path("summary"))
	u.dir = u.path(inputs["${{ inputs.working-directory }}"])
	script, _ := filepath.Abs("../hack/action/run.sh")
	return u.with("E2E_WORKDIR=" + u.dir).start(script)
}

func TestTheRecipeForReviewingAPullRequestWorksAsPrinted(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	page, _ := os.ReadFile("../docs/ci.md")
	recipe := regexp.MustCompile("(?s)## Reviewing a pull request\n.*?```yaml\n(.*?)```.*?kaos-acceptance (compare [^\n]*)").FindStringSubmatch(string(page))
	u.Expect(recipe).NotTo(BeNil())
	var steps []workflowStep
	u.Expect(yaml.Unmarshal([]byte(recipe[1]), &steps)).To(Succeed())
	u.Expect(steps).To(ContainElement(HaveField("Uses", HavePrefix("OWNER/")), &steps))
	base, pull := steps[0].With, steps[1].With
	pull["allow-gone"] = "false" // the pull request lacks the label

	u.Expect(u.runAction(pull).isBadInput()).To(ContainSubstring("baseline names no file"))
	u.copyOf("examples/tool", "base/tests/agents")
	u.copyOf("examples/tool", "tests/agents", "grams: 1200", "grams: 1300", "is refused for", "is turned away for")
	u.runAction(base).succeeds()
	u.Expect(u.runAction(pull).fails()).To(And(ContainSubstring("GREEN: 2 passed"), ContainSubstring("REGRESSION  passed -> absent  Postage is refused")))
	u.Expect(u.shell("cat summary")).To(MatchRegexp(`(?s)1 regressed.*\n-shop calls postage \{"grams":1200\}.*\n\+shop calls postage \{"grams":1300\}`))

	command := strings.Fields(recipe[2])
	u.Expect(u.suite(command...).fails()).To(ContainSubstring("### Cases whose calls changed"))
	u.suite(append(command, "--allow-gone")...).succeeds()

	spec := u.spec("what the tool computes")
	u.Expect(spec.Deployment).To(BeNumerically(">", 0))
	u.Expect(spec.Conversations[0].Turns[0]).To(HaveExactElements(
		HaveField("Kind", report.Question), HaveField("Kind", report.Reply), HaveField("Call.Server", "shop"),
		HaveField("Kind", report.Reply), HaveField("Kind", report.Answer),
	))
}
