package run

import (
	"context"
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
	listing, err := listAnywhere(ctx, r)
	if err != nil {
		return report.Run{}, err
	}
	if err := session.Begin(r.Settings.Artifacts); err != nil {
		return report.Run{}, BadInput(err)
	}
	folder, _ := os.Getwd() // the processes say so if it is gone
	flags := slices.Concat(r.Ginkgo, listing.flags.processes(listing.Groups()))
	display := newMeter(out, len(listing.Chosen()), listing.flags.speaks())
	succeeded, err := runWorkers(ctx, assignment{Request: r, Plan: listing.plan, Folder: folder}, flags, display)
	if err != nil {
		return report.Run{}, err
	}
	record, err := report.Read(filepath.Join(r.Settings.Artifacts, "run.json"))
	if ctx.Err() != nil || !succeeded && record.Green() {
		err = ErrRed
	}
	return record, err
}
