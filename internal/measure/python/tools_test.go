package python

import (
	"fmt"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestToolsChangeInOneLineAndNeverInALogOrATimeout(t *testing.T) {
	if testing.Short() {
		t.Skip("it installs Python")
	}
	const program = `def pay(cents: int = 5) -> str:
    """Pays 1 + 1."""
    print("paying", 1)
    if "ä" and cents > 100:
        raise ValueError("too much")
    reply = post(headers={"Idempotency-Key": key}, timeout=10)
    return f"paid {cents}"
`
	g := NewWithT(t)
	changes, err := ChangeTools(t.Context(), []string{program, "def idle(): pass"}, io.Discard)
	g.Expect(changes, err).To(HaveExactElements(Not(BeEmpty()), BeEmpty()))
	var lines []string
	for _, change := range changes[0] {
		changed, original := strings.Split(change.Text, "\n"), strings.Split(program, "\n")
		lines = append(lines, fmt.Sprint(change.Line, " ", strings.TrimSpace(changed[change.Line-1])))
		changed[change.Line-1] = original[change.Line-1]
		g.Expect(changed).To(Equal(original))
	}
	g.Expect(lines).To(ConsistOf(
		`4 if (False):`, `4 if ('ä' or cents > 100):`, `4 if "ä" and (cents >= 100):`, `4 if "ä" and cents > (101):`,
		`5 pass`, `6 reply = post(headers={**{}}, timeout=10)`, `7 return ('something else')`,
	))
}
