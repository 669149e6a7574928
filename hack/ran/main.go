// Command ran checks that a run had just the specs that it was asked for, in as many processes, each with its own namespace.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

func main() {
	label := flag.String("label", "", "the label of the specs that were asked for")
	text := flag.String("text", "", "what their texts contain")
	parallel := flag.Bool("parallel", false, "more than one process was asked for")
	flag.Parse()
	run, err := report.Read(flag.Arg(0))
	if err == nil {
		err = check(run, *parallel, func(spec report.Spec) bool {
			if *label == "" {
				return strings.Contains(spec.Text, *text)
			}
			return slices.Contains(spec.Labels, *label) && !slices.Contains(spec.Labels, report.Pinned) // only a focus picks those too
		})
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("As asked: %s, in %d processes\n", run.Counts(), run.Processes)
}

func check(run report.Run, parallel bool, wanted func(report.Spec) bool) (problems error) {
	namespaces := map[string]bool{}
	for _, spec := range run.Specs {
		if ran := spec.Verdict != report.Filtered; ran != wanted(spec) {
			problems = errors.Join(problems, fmt.Errorf("%s: %s", spec.Verdict, spec.Text))
		} else if ran {
			namespaces[spec.Namespace] = true
		}
	}
	if parallel != (run.Processes > 1) || len(namespaces) != run.Processes {
		problems = errors.Join(problems, fmt.Errorf("the specs ran in %d processes and %d namespaces", run.Processes, len(namespaces)))
	}
	return problems
}
