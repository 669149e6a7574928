package run

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/progress"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
)

const plainInterval = 10 * time.Second

// A meter keeps one live line on a terminal, and prints a plain one now and then elsewhere.
type meter struct {
	out   io.Writer
	specs int
	// besideGinkgo is true where Ginkgo's own output is shown too.
	besideGinkgo, live bool
	began, shown       time.Time
	ended, red         int
	last               string
	sawTheVerdict      bool
	// failures have been printed. buried is true once one is not the last thing on the screen.
	failures []string
	buried   bool
}

func newMeter(out io.Writer, specs int, besideGinkgo bool) *meter {
	file, isFile := stdout.Direct(out).(*os.File)
	live := isFile && term.IsTerminal(int(file.Fd())) && !besideGinkgo
	fmt.Fprintf(out, "Specs chosen: %d\n", specs)
	return &meter{out: out, specs: specs, besideGinkgo: besideGinkgo, live: live, began: time.Now(), shown: time.Now()}
}

func (m *meter) show(event progress.Event) {
	if m.last != "" { // the run is being repeated
		m.print(m.last)
		m.last, m.ended, m.red = "", 0, 0
		m.failures, m.buried = nil, false
	}
	switch {
	case event.Last:
		m.last, m.sawTheVerdict = m.withoutFailures(event.Text), true
	case event.Failure != "":
		if !slices.Contains(m.failures, event.Failure) {
			m.print(event.Failure)
			m.failures = append(m.failures, event.Failure)
		}
	case event.SpecEnded:
		m.ended++
		if event.Red {
			m.red++
		}
	default:
		m.print(event.Text)
	}
}

// withoutFailures takes those out of the last text that have been printed. Where a reader may have lost sight of them, it names them.
func (m *meter) withoutFailures(text string) string {
	var headings strings.Builder
	for _, failure := range m.failures {
		if before, after, found := strings.Cut(text, failure); found {
			text = before + after
			heading, _, _ := strings.Cut(strings.TrimSpace(failure), "\n")
			fmt.Fprintln(&headings, " ", heading)
		}
	}
	if (m.buried || m.besideGinkgo) && headings.Len() > 0 {
		return "\nExplained above:\n" + headings.String() + text
	}
	return text
}

func (m *meter) print(text string) {
	m.buried = m.buried || m.failures != nil && strings.HasSuffix(text, "\n")
	if m.live {
		text = "\r\x1b[K" + text
	}
	fmt.Fprint(m.out, text)
}

func (m *meter) tick() {
	line := fmt.Sprintf("%3.0f s  %d of %d specs done, %d red", time.Since(m.began).Seconds(), m.ended, m.specs, m.red)
	if m.live {
		m.print(line)
	} else if time.Since(m.shown) > plainInterval && !m.besideGinkgo {
		m.shown = time.Now()
		m.print(line + "\n")
	}
}

// finish prints the verdict after everything else, and reports whether there was one.
func (m *meter) finish() bool {
	m.print(m.last)
	return m.sawTheVerdict
}
