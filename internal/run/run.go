package run

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// DefaultProcesses is above most machines' cores, since specs mostly wait.
const DefaultProcesses = 4

// Do runs the specs, with its progress and last words on out. A red run is no error, but an interrupted one is ErrRed.
// After bad input, no file has changed.
func Do(ctx context.Context, r Request, out io.Writer) (report.Run, error) {
	listing, err := List(r)
	if err != nil {
		return report.Run{}, err
	} else if err := session.Begin(r.Settings.Artifacts); err != nil {
		return report.Run{}, BadInput(err)
	}
	flags := slices.Clone(r.Ginkgo)
	if cli := listing.flags.cli; listing.flags.suite.DryRun {
		flags = append(flags, "-p=false", "--procs=1")
	} else if cli.Procs == 0 && !cli.Parallel {
		flags = append(flags, fmt.Sprint("--procs=", min(DefaultProcesses, listing.Groups())))
	}
	folder, _ := os.Getwd() // the processes say so if it is gone
	succeeded, err := startWorkers(ctx, assignment{r, listing.plan, folder}, flags, newMeter(out, len(listing.Chosen()), listing.flags.speaks()))
	if err != nil {
		return report.Run{}, err
	}
	record, err := report.Read(filepath.Join(r.Settings.Artifacts, "run.json"))
	if ctx.Err() != nil || !succeeded && record.Green() {
		err = ErrRed
	}
	return record, err
}
