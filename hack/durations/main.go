// Durations writes the seconds of each outermost container in a run.json, for --shard.
package main

import (
	"encoding/json"
	"log"
	"math"
	"os"

	"github.com/onsi/ginkgo/v2/types"

	_ "github.com/kaos-acceptance/kaos-acceptance/acceptance"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

func main() {
	run, err := report.Read(os.Args[1])
	check(err)
	input, err := session.ReadInput()
	check(err)
	all, err := suite.Preview(input, types.NewDefaultSuiteConfig())
	check(err)

	containers, seconds := map[string]string{}, map[string]float64{}
	for _, spec := range all.Specs {
		containers[spec.Text] = spec.Container
	}
	for _, spec := range run.Specs {
		if container := containers[spec.Text]; container != "" {
			seconds[container] = math.Round((seconds[container]+spec.Seconds)*100) / 100
		}
	}
	text, err := json.MarshalIndent(seconds, "", " ")
	check(err)
	check(os.WriteFile(os.Args[2], append(text, '\n'), 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
