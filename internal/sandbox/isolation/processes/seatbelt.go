package processes

import (
	"fmt"
	"path/filepath"
	"strings"
)

var inSchemeText = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// seatbelt gives a profile for macOS, in the language of sandbox-exec. Of two rules, the later wins.
func seatbelt(allowed allowance) string {
	rules := []string{
		`(version 1)`,
		`(allow default)`,
		`(deny file-write*)`,
		`(deny network-outbound)`,
		`(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (subpath "/dev/fd"))`,
	}
	for _, path := range allowed.paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil { // the temporary folder is behind a link
			rules = append(rules, fmt.Sprintf(`(allow file-write* (subpath "%s"))`, inSchemeText.Replace(resolved)))
		}
	}
	for _, port := range allowed.ports {
		rules = append(rules, fmt.Sprintf(`(allow network-outbound (remote tcp "localhost:%d"))`, port))
	}
	return strings.Join(rules, "\n")
}
