package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
)

type listedSpec struct {
	Text          string         `json:"text"`
	Labels        []string       `json:"labels"`
	Capabilities  []string       `json:"capabilities"`
	KnownFailures []knownFailure `json:"knownFailures"`
}

type knownFailure struct {
	Component string `json:"component"`
	Versions  string `json:"versions"`
	Reason    string `json:"reason"`
}

func listCommand() *cobra.Command {
	var asJSON, knownOnly bool
	var needs string
	cmd := &cobra.Command{Use: "list", Short: "List the chosen specs, with no target", Long: "Lists the specs that a run with the same flags would have.", Args: noArguments}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with labels, capabilities and known failures")
	cmd.Flags().BoolVar(&knownOnly, "known", false, "only specs that a known-failure list names")
	cmd.Flags().StringVar(&needs, "capability", "", "only specs that need the capability `NAME`")
	return withRequest(cmd, uses{narrowing: true}, func(_ *cobra.Command, r run.Request, _ []string) error {
		if needs != "" && !slices.Contains(capability.All, capability.Name(needs)) {
			return run.BadInput(fmt.Errorf("%q is no capability; choose from %v", needs, capability.All))
		}
		c, err := run.List(r)
		if err != nil {
			return err
		}
		for _, warning := range c.Warnings {
			fmt.Fprintln(os.Stderr, "Warning:", warning)
		}
		specs := slices.DeleteFunc(listed(c), func(spec listedSpec) bool {
			return knownOnly && len(spec.KnownFailures) == 0 || needs != "" && !slices.Contains(spec.Capabilities, needs)
		})
		if asJSON {
			return json.NewEncoder(stdout.Writer).Encode(map[string]any{"specs": specs})
		}
		for _, spec := range specs {
			stdout.Printf("%s  [%s]\n", spec.Text, strings.Join(spec.Labels, ", "))
		}
		return nil
	})
}

func listed(c run.Listing) (specs []listedSpec) {
	for _, spec := range c.Chosen() {
		entry := listedSpec{Text: spec.Text, Labels: spec.Labels, Capabilities: []string{}, KnownFailures: []knownFailure{}}
		for _, label := range spec.Labels {
			if name, needed := strings.CutPrefix(label, verdict.NeedsPrefix); needed {
				entry.Capabilities = append(entry.Capabilities, name)
			}
		}
		for _, known := range c.Known {
			if known.Spec == spec.Text {
				entry.KnownFailures = append(entry.KnownFailures, knownFailure{known.Component, known.Versions, known.Reason})
			}
		}
		specs = append(specs, entry)
	}
	return specs
}
