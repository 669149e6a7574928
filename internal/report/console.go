package report

import (
	"fmt"
	"strings"
)

// Console explains one red spec. It starts with an empty line, and then one that names the spec.
func (s Spec) Console() string {
	return Printable(fmt.Sprintf("\n%s: %s\n%s", strings.ToUpper(string(s.Verdict)), s.Text, s.diagnosis()))
}
