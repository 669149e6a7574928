package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/verdict"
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
	var narrow narrowing
	var asJSON, knownOnly bool
	var needs string
	cmd := &cobra.Command{Use: "list", Short: "List the chosen specs, with no target", Long: "Lists the specs that a run with the same flags would have."}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with labels, capabilities and known failures")
	cmd.Flags().BoolVar(&knownOnly, "known", false, "only specs that a known-failure list names")
	cmd.Flags().StringVar(&needs, "capability", "", "only specs that need the capability `NAME`")
	return withGinkgoFlags(narrow.addFlags(cmd), func(_ *cobra.Command, line *commandLine, err error) error {
		if needs != "" && !slices.Contains(capability.All, capability.Name(needs)) {
			err = errors.Join(err, fmt.Errorf("%q is no capability; choose from %v", needs, capability.All))
		}
		c, err := choose(line, narrow, errors.Join(err, line.noArguments()))
		if err != nil {
			return badInput(err)
		}
		for _, warning := range c.Selection.Warnings {
			fmt.Fprintln(os.Stderr, "Warning:", warning)
		}
		specs := slices.DeleteFunc(c.listed(), func(spec listedSpec) bool {
			return knownOnly && len(spec.KnownFailures) == 0 || needs != "" && !slices.Contains(spec.Capabilities, needs)
		})
		if asJSON {
			return json.NewEncoder(os.Stdout).Encode(map[string]any{"specs": specs})
		}
		for _, spec := range specs {
			fmt.Printf("%s  [%s]\n", spec.Text, strings.Join(spec.Labels, ", "))
		}
		return nil
	})
}

func (c choice) listed() (specs []listedSpec) {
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
