package suite

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/shell"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
)

// rerunCommand repeats the run's settings, since without them it could reach another target and pass.
func rerunCommand(text string) string {
	variables := maps.Clone(process.settings.Given)
	delete(variables, "E2E_ARTIFACTS")
	switch {
	case !process.settings.Cluster:
	case process.info.Sandbox != nil: // its address is in a sourced file, or ends with make defects
		for _, name := range []string{"E2E_TARGET", "GATEWAY_URL", "OPERATOR_MANAGED_EXTERNALLY"} {
			delete(variables, name)
		}
	case os.Getenv("KUBECONFIG") != "":
		variables["KUBECONFIG"] = os.Getenv("KUBECONFIG")
	}
	var command strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		command.WriteString(name + "=" + shell.Quote(redact.Text(variables[name])) + " ")
	}

	focus := "--focus=" + shell.Quote("^"+regexp.QuoteMeta(description+" "+text)+"$")
	if checkout.IsAt(checkout.Root()) {
		return command.String() + "go tool ginkgo " + focus + " ./acceptance"
	}
	return command.String() + "kaos-acceptance " + focus
}
