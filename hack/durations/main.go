// Durations writes the seconds of each outermost container in a run.json, for --shard.
package main

import (
	"encoding/json"
	"log"
	"math"
	"os"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

func main() {
	run, err := report.Read(os.Args[1])
	check(err)
	seconds := map[string]float64{}
	for _, spec := range run.Specs {
		seconds[spec.Group] = math.Round((seconds[spec.Group]+spec.Seconds)*100) / 100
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
