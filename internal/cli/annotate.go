package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

func annotateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "annotate RUN", Short: "Print a run.json's failures as GitHub's annotations", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
			property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
			record, err := report.Read(paths[0])
			if record.Problem != "" && !record.DryRun {
				stdout.Printf("::error title=KAOS acceptance::%s\n", message.Replace(record.Problem))
			}
			for _, spec := range record.Specs {
				if spec.Failure != nil && spec.Verdict.Red() {
					at := ""
					if file, line := inWorkspace(cmp.Or(spec.Failure.Location, spec.Location)); file != "" {
						at = fmt.Sprintf("file=%s,line=%s,", property.Replace(file), property.Replace(line))
					}
					stdout.Printf("::error %stitle=%s::%s\n", at, property.Replace(spec.Text), message.Replace(spec.Failure.Message))
				}
			}
			return run.BadInput(err)
		},
	}
}

// inWorkspace gives a location's file from the repository's root, or "" if it is no file here.
func inWorkspace(location string) (file, line string) {
	colon := max(0, strings.LastIndex(location, ":"))
	absolute, _ := filepath.Abs(location[:colon])
	root, _ := filepath.Abs(os.Getenv("GITHUB_WORKSPACE"))
	if info, err := os.Stat(absolute); err != nil || info.IsDir() {
		return "", ""
	}
	file, _ = filepath.Rel(root, absolute)
	return file, location[colon+1:]
}
