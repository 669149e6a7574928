package sources

import (
	"maps"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

// runsOfAnOutput is in how many runs in a row a file must change to count as their output.
const runsOfAnOutput = 3

// Outputs finds the files that the runs themselves write, as tee or a checker may. Following one would start runs without end.
type Outputs map[string]int

// Note takes the files as they were before and after a run, and names the outputs that it has newly found.
// Code and manifests are never among them, and a file that a run leaves alone is none any more.
func (o Outputs) Note(before, after Stamps) (found []string) {
	maps.DeleteFunc(o, func(file string, _ int) bool { return before[file] == after[file] })
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if before[file] == after[file] || IsCode(file) || manifest.IsScenario(file) || manifest.HasObjects(file) {
			continue
		}
		o[file]++
		if o[file] == runsOfAnOutput {
			found = append(found, file)
		}
	}
	return found
}

// RemoveFrom takes the outputs out of a scenario's files.
func (o Outputs) RemoveFrom(files Files) {
	isOutput := func(file, _ string) bool { return o[file] >= runsOfAnOutput }
	maps.DeleteFunc(files.Written, isOutput)
	maps.DeleteFunc(files.Code, isOutput)
}
