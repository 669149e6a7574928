package session

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
)

// Variables repeats the run's settings for a shell. Without them a rerun could reach another target and pass.
func (s *Session) Variables() string {
	variables := maps.Clone(s.Settings.Given)
	delete(variables, "E2E_ARTIFACTS")
	switch {
	case !s.Settings.Cluster:
	case s.Info.Platform().Local(): // its address is in a sourced file, or ends with the command that started it
		for _, name := range []string{"E2E_TARGET", "GATEWAY_URL", "OPERATOR_MANAGED_EXTERNALLY"} {
			delete(variables, name)
		}
	case os.Getenv("KUBECONFIG") != "":
		variables["KUBECONFIG"] = os.Getenv("KUBECONFIG")
	}
	var words strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		words.WriteString(name + "=" + shell.Quote(redact.Text(variables[name])) + " ")
	}
	return words.String()
}
