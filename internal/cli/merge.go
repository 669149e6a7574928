package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

func mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "merge OUT RUN...", Short: "Join the run.json files of shards into one report in the folder OUT", Args: cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) (problems error) {
			out := checkout.Path(args[0])
			if filepath.Ext(out) == ".json" {
				return run.BadInput(fmt.Errorf("%s looks like a run; the folder for the joined report comes first", args[0]))
			}
			var shards []report.Run
			for _, path := range args[1:] {
				shard, err := report.Read(checkout.Path(path))
				shards, problems = append(shards, shard), errors.Join(problems, err)
			}
			if problems == nil {
				problems = errors.Join(session.Claim(out), report.CheckFolder(out))
			}
			if problems != nil {
				return run.BadInput(problems)
			}
			for i, shard := range shards {
				problems = errors.Join(problems, copyEvidence(shard, filepath.Dir(checkout.Path(args[i+1])), out))
			}
			merged := verdict.Merge(shards)
			text, err := merged.Publish(out)
			if stdout.Print(text); errors.Join(problems, err) == nil && !merged.Green() {
				return run.ErrRed
			}
			return errors.Join(problems, err)
		},
	}
}

// copyEvidence keeps the joined page's links working.
func copyEvidence(shard report.Run, from, to string) (problems error) {
	root, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, spec := range shard.Specs {
		for _, file := range spec.Files {
			if content, err := root.ReadFile(file); err == nil && filepath.IsLocal(file) {
				problems = errors.Join(problems, writeUnlessTaken(filepath.Join(to, file), content))
			}
		}
	}
	return problems
}

func writeUnlessTaken(path string, content []byte) error {
	if present, err := os.ReadFile(path); err == nil && !bytes.Equal(present, content) {
		return fmt.Errorf("%s is not the shard's file of that name, and was left as it is; merge into another folder", path)
	}
	return textfile.Write(path, content)
}
