// Package suite is what specs are written with. It joins the target, the clients and the reports to Ginkgo.
package suite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/format"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// description is part of what --focus matches, so it names no area.
const description = "KAOS"

// process is the state of this one of the run's parallel processes.
var process struct {
	settings settings.Settings
	known    known.List
	// badInput is reported once, by the first process.
	badInput error

	info      target.Info
	namespace *cluster.Namespace
	gateway   *gateway.Gateway
	shared    *App
	apps      []*App // those not yet cleaned up
	keeping   bool   // E2E_KEEP holds something in the namespace

	// alive ends, with the reason as its cause, when the run cannot go on.
	alive        context.Context
	giveUp       context.CancelCauseFunc
	stopWatching context.CancelFunc
}

// first is the state that only the first process has.
var first struct {
	target   *target.Target
	preview  map[string]types.SpecReport // a spec that the filters let run has passed here
	triggers int
}

// Run runs every spec. Call it from the suite's one test function.
func Run(t *testing.T) {
	process.alive, process.giveUp = context.WithCancelCause(context.Background())
	config, _ := ginkgo.GinkgoConfiguration()
	process.badInput = errors.Join(loadInput(), dropBadFilters(&config))
	go endWithOwner()

	gomega.RegisterFailHandler(fail)
	gomega.EnforceDefaultTimeoutsWhenUsingContexts()
	// Gomega's own cuts could leave half a secret, which redaction would not recognise.
	format.MaxLength, format.TruncatedDiff = 0, false
	// Gomega prints an error's text and then its insides, which for a client's error are pages long.
	format.RegisterCustomFormatter(func(value any) (string, bool) {
		_, isError := value.(error)
		return "", isError
	})
	format.RegisterCustomFormatter(matchers.InWords)

	if ginkgo.GinkgoParallelProcess() == 1 { // first, since a preview forgets top-level nodes
		first.preview = specsByText(ginkgo.PreviewSpecs(description, config))
	}
	ginkgo.SynchronizedBeforeSuite(openTarget, joinRun)
	ginkgo.BeforeEach(checkCapabilities)
	ginkgo.JustAfterEach(recordSpec)
	ginkgo.SynchronizedAfterSuite(leaveRun, closeTarget)
	ginkgo.ReportAfterSuite("writing the reports", writeReports)

	ginkgo.RunSpecs(t, description, config, ginkgo.AroundNode(aroundNode))
}

func loadInput() (err error) {
	for _, variable := range os.Environ() { // an example page inherits them, and may print them
		name, value, _ := strings.Cut(variable, "=")
		redact.AddVariable(name, value)
	}
	process.settings, err = settings.Load()
	var listErr, defectErr error
	process.known, listErr = known.Load(process.settings.KnownFailures)
	if name := process.settings.Defect; name != "" {
		if _, defectErr = sandbox.FindDefect(name); defectErr != nil {
			defectErr = fmt.Errorf("E2E_DEFECT: %w", defectErr)
		}
	}
	_, pagesErr := findPages()
	return errors.Join(err, listErr, defectErr, pagesErr)
}

// console is where the first process tells the user things. Ginkgo passes it on at once from suite-level nodes.
var console io.Writer = redactingWriter{}

type redactingWriter struct{}

func (redactingWriter) Write(text []byte) (int, error) {
	_, err := os.Stdout.WriteString(redact.Text(string(text)))
	return len(text), err
}

// must ends a suite-level node with the error's own words.
func must(err error) {
	if err != nil {
		fail(err.Error(), 1)
	}
}

func openTarget(ctx ginkgo.SpecContext) []byte {
	for _, name := range process.settings.Unknown {
		fmt.Fprintf(console, "Warning: %s is no setting of this suite, and has no effect; see docs/settings.md\n", name)
	}
	must(process.badInput)
	must(checkWritable(process.settings.Artifacts))
	var err error
	first.target, err = target.Open(ctx, process.settings, console)
	process.namespace = first.target.Namespace
	must(err)

	info := first.target.Info
	fmt.Fprintf(console, "Target: %s; %s\n", info.Name, info.Components)
	for _, entry := range process.known {
		if _, exists := first.preview[entry.Spec]; !exists && !entry.BuiltIn {
			fmt.Fprintf(console, "Warning: %s names no spec: %q; copy its text from run.json\n", entry.Position, entry.Spec)
		}
	}
	if defect := process.settings.Defect; defect != "" {
		must(info.Sandbox.Inject(ctx, info.Run, defect))
		fmt.Fprintf(console, "Injected defect: %s\n", defect)
	}
	shared, err := json.Marshal(info)
	must(err)
	return shared
}

func joinRun(ctx ginkgo.SpecContext, shared []byte) {
	info := &process.info
	must(json.Unmarshal(shared, info))
	timeouts.Set(info.Sandbox != nil, process.settings.TimeoutScale)
	gomega.SetDefaultEventuallyTimeout(timeouts.React)
	gomega.SetDefaultEventuallyPollingInterval(timeouts.Poll)
	gomega.SetDefaultConsistentlyDuration(timeouts.Quiet)
	gomega.SetDefaultConsistentlyPollingInterval(2 * timeouts.Poll)

	client, err := info.Access.Connect()
	must(err)
	process.gateway, err = gateway.New(info.Gateway)
	must(err)
	if process.namespace == nil {
		process.namespace, err = client.OpenNamespace(ctx, info.Run, strconv.Itoa(ginkgo.GinkgoParallelProcess()), process.settings.Namespace)
		must(err)
	}

	var watching context.Context
	watching, process.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		if lost := info.Watch(watching, client.Config.Host); errors.Is(lost, target.ErrGatewayLost) {
			process.giveUp(lost)
		} else if lost != nil {
			process.giveUp(lostError{lost})
		}
	}()
}

// lostError says that the target is gone, so that there is nothing left to clean up.
type lostError struct{ error }

func targetLost() bool { return errors.As(context.Cause(process.alive), &lostError{}) }

func leaveRun(ctx ginkgo.SpecContext) {
	if process.stopWatching != nil {
		defer process.stopWatching()
	}
	switch {
	case process.namespace == nil || targetLost():
	case process.keeping:
		must(process.namespace.Abandon(ctx))
	case process.shared != nil:
		must(errors.Join(process.shared.remove(ctx), process.namespace.Close(ctx)))
	default:
		must(process.namespace.Close(ctx))
	}
}

func closeTarget(ctx ginkgo.SpecContext) {
	if first.target == nil {
		return
	}
	var err error
	if info := first.target.Info; process.settings.Defect != "" && info.Sandbox != nil && !targetLost() {
		first.triggers, err = info.Sandbox.Withdraw(ctx, info.Run)
	}
	must(errors.Join(err, first.target.Close(ctx)))
}
