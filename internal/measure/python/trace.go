// Package python shows how much of KAOS's Python code the specs reach, and which changes to it they notice.
package python

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

const (
	// A pod has read its settings and built its server this soon after its first line.
	startSeconds = 3.0
	nearLines    = 40
)

// A Line is a place in the runtime's source.
type Line struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// A Trace says which specs made which lines run.
type Trace struct {
	// during has the specs that were running when a line ran in a pod of their process.
	during map[Line]map[string]bool
	// atStart has the pods that ran a line as they started, and users the specs that made each pod work.
	atStart map[Line][]string
	users   map[string]map[string]bool
	seconds map[string]float64
}

// ReadTrace joins the files that a sandbox's TraceDir got to the run that caused them.
func ReadTrace(dir string, run report.Run) (*Trace, error) {
	t := &Trace{during: map[Line]map[string]bool{}, atStart: map[Line][]string{}, users: map[string]map[string]bool{}, seconds: map[string]float64{}}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	process := regexp.MustCompile(regexp.QuoteMeta(run.ID) + `-(\d+)-`)
	for _, file := range files {
		var specs []report.Spec
		if match := process.FindStringSubmatch(file.Name()); match != nil {
			specs = slices.DeleteFunc(slices.Clone(run.Specs), func(spec report.Spec) bool { return strconv.Itoa(spec.Process) != match[1] || spec.Seconds == 0 })
			slices.SortFunc(specs, func(a, b report.Spec) int { return cmp.Compare(a.Start, b.Start) })
		}
		if err := t.readPod(filepath.Join(dir, file.Name()), specs, float64(run.Started.UnixMilli())/1000); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Trace) readPod(pod string, specs []report.Spec, started float64) error {
	file, err := os.Open(pod)
	if err != nil {
		return err
	}
	defer file.Close()
	t.users[pod] = map[string]bool{}
	born, lines := 0.0, bufio.NewScanner(file)
	for lines.Scan() {
		var at float64
		var line Line
		if _, err := fmt.Sscan(lines.Text(), &at, &line.File, &line.Line); err != nil {
			continue // the pod was killed in mid-line
		}
		if t.during[line] == nil {
			t.during[line] = map[string]bool{}
		}
		if born = cmp.Or(born, at); at-born < startSeconds {
			t.atStart[line] = append(t.atStart[line], pod)
		}
		if next, _ := slices.BinarySearchFunc(specs, at-started, func(spec report.Spec, at float64) int { return cmp.Compare(spec.Start, at) }); next > 0 {
			spec := specs[next-1]
			t.during[line][spec.Text], t.users[pod][spec.Text], t.seconds[spec.Text] = true, true, spec.Seconds
		}
	}
	return lines.Err()
}

// Lines gives the lines that ran, by file.
func (t *Trace) Lines() map[string][]int {
	lines := map[string][]int{}
	for line := range t.during {
		lines[line.File] = append(lines[line.File], line.Line)
	}
	return lines
}

// Suspects lists the specs that a change in a statement could affect, the likeliest first.
// A spec is likely if it ran the statement, and more so if few others run what it runs nearby.
func (t *Trace) Suspects(file string, first, last int) []string {
	score := map[string]float64{}
	for number := first; number <= last; number++ {
		line := Line{file, number}
		for _, pod := range t.atStart[line] {
			for spec := range t.users[pod] {
				score[spec] += 0
			}
		}
		for spec := range t.during[line] {
			score[spec] = 1 / float64(len(t.during[line]))
		}
	}
	for number := first - nearLines; number <= last+nearLines; number++ {
		near := t.during[Line{file, number}]
		for spec := range near {
			if _, suspect := score[spec]; suspect {
				score[spec] += 1 / float64(len(near)) / float64(1+max(first-number, number-last, 0))
			}
		}
	}
	return slices.SortedFunc(maps.Keys(score), func(a, b string) int {
		return cmp.Or(cmp.Compare(score[b], score[a]), cmp.Compare(t.seconds[a], t.seconds[b]), cmp.Compare(a, b))
	})
}
