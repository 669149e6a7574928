// Moveto moves the suite to a new release of KAOS. It pins that release, runs the specs on it,
// keeps each known failure that is not fixed, raises the defaults, and lists what is left to do by hand.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/Masterminds/semver/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// everySpec also has those that run only on request.
const everySpec = "!(slow || pinned) || slow || pinned"

// A move goes from one release to another, in the checkout that is the working folder.
type move struct {
	from, to string
	// command runs a program to its end.
	command func(program string, args ...string) error
	out     io.Writer
}

func main() {
	log.SetFlags(0)
	m := move{from: component.Newest(component.Agent), to: os.Getenv("KAOS"), out: os.Stdout}
	m.command = func(program string, args ...string) error {
		cmd := exec.Command(program, args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		return cmd.Run()
	}
	if err := m.do(cmp.Or(os.Getenv("E2E_ARTIFACTS"), "artifacts")); err != nil {
		log.Fatal(err)
	}
}

func (m move) do(artifacts string) error {
	to, err := semver.StrictNewVersion(m.to)
	if err != nil || to.Prerelease()+to.Metadata() != "" || !to.GreaterThan(semver.MustParse(m.from)) {
		return fmt.Errorf("KAOS is %q, and must be a release after %s, as in make move-to KAOS=%s", m.to, m.from, semver.MustParse(m.from).IncPatch())
	}
	edited, err := m.raiseDefaults()
	if err != nil {
		return err
	}
	if err := m.pin(); err != nil {
		return err
	}
	// The suite does not know the release yet, so each known failure may stay or be fixed.
	runErr := m.command("make", "acceptance", "LABEL="+everySpec)
	run, err := report.Read(filepath.Join(artifacts, "run.json"))
	if err == nil {
		err = m.checkRun(run)
	}
	if err != nil {
		return fmt.Errorf("only the pins have moved, since the specs did not run on %s; mend that, and start again: %w", m.to, errors.Join(err, runErr))
	}

	list, err := os.ReadFile(listFile)
	if err != nil {
		return err
	}
	var faults findings
	if edited[listFile], faults, err = m.moveRanges(list, run); err != nil {
		return err
	}
	if err := writeAll(edited); err != nil {
		return err
	}
	m.printWhatIsLeft(run, faults)
	if !run.Green() {
		return errors.New("the move is made, and some specs are red")
	}
	return nil
}

func (m move) checkRun(run report.Run) error {
	if run.Problem != "" {
		return errors.New(run.Problem)
	}
	if agent, _ := run.Components.Find(component.Agent); !m.isTheRelease(agent) {
		return fmt.Errorf("the target has the runtime %s, and not the published %s; unset what chooses the target or its runtime", agent.Version, m.to)
	}
	return nil
}

func (m move) isTheRelease(part component.Component) bool {
	return part.Real && !part.Local && part.Version == m.to
}
