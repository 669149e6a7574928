package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/docs"
	"github.com/kaos-acceptance/kaos-acceptance/internal/pages"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/overlay"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// Input is everything that a user gives a run, read and checked.
type Input struct {
	Settings settings.Settings
	Known    known.List
	Overlay  overlay.Overlay
	Pages    []pages.Page
	// Warnings name what was given and has no effect.
	Warnings []string
}

// ReadInput is Check for the settings in the environment.
func ReadInput() (Input, error) {
	s, err := settings.Load()
	in, checkErr := Check(s)
	return in, errors.Join(err, checkErr)
}

// Check reads the files that the settings name. It starts nothing. Its error names every problem, and the good parts are still set.
func Check(s settings.Settings) (in Input, err error) {
	for _, variable := range os.Environ() { // an example page inherits them, and may print them
		name, value, _ := strings.Cut(variable, "=")
		redact.AddVariable(name, value)
	}
	in.Settings, in.Warnings = s, s.Unused
	for _, name := range in.Settings.Unknown {
		in.Warnings = append(in.Warnings, name+" is no setting of this suite, and has no effect; see docs/settings.md")
	}
	list, unmatched, listErr := known.Load(s.KnownFailures)
	in.Known = list
	in.Warnings = append(in.Warnings, unmatched...)
	var overlayErr error
	in.Overlay, overlayErr = overlay.Load(in.Settings.Overlay)
	_, gatewayErr := gateway.New(s.Gateway, s.Limits())
	return in, errors.Join(listErr, overlayErr, gatewayErr, target.Check(s), in.findPages())
}

// PagesFolder holds the example pages: the manual's, or those in E2E_EXAMPLES.
func (in *Input) PagesFolder() fs.FS {
	if dir := in.Settings.Examples; dir != "" {
		return os.DirFS(dir)
	}
	own, _ := fs.Sub(docs.Examples, "examples") // a valid name
	return own
}

func (in *Input) findPages() error {
	found, idle, err := pages.Sort(in.PagesFolder())
	if err != nil {
		return fmt.Errorf("E2E_EXAMPLES: %w", err)
	} else if len(found) == 0 {
		return fmt.Errorf("E2E_EXAMPLES: no Markdown page in %s has jupytext front matter or a bash fence", in.Settings.Examples)
	}
	in.Pages = found
	for _, name := range idle {
		in.Warnings = append(in.Warnings, "the example page "+name+" has nothing to run")
	}
	return nil
}
