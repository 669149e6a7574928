package selection

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// recorded has the seconds of each outermost container. make durations writes it.
//
//go:embed durations.json
var recorded []byte

// keepShard leaves out the specs that are not in a shard such as "2/3".
func (s *Selection) keepShard(shard string) error {
	part, parts, err := parseShard(shard)
	if err != nil {
		return err
	}
	var durations map[string]float64
	if err := json.Unmarshal(recorded, &durations); err != nil {
		return err
	}
	shardOf := deal(s.secondsByContainer(durations), parts)
	for i, spec := range s.Specs {
		s.Specs[i].Chosen = spec.Chosen && shardOf[spec.Container] == part
	}
	return nil
}

func parseShard(shard string) (part, parts int, err error) {
	first, second, _ := strings.Cut(shard, "/")
	part, _ = strconv.Atoi(first)
	parts, _ = strconv.Atoi(second)
	if part < 1 || part > parts || parts > report.MaxShards || shard != fmt.Sprint(part, "/", parts) {
		return 0, 0, fmt.Errorf("--shard %q is not like 2/3: part 2 of 3, of at most %d", shard, report.MaxShards)
	}
	return part, parts, nil
}

// secondsByContainer estimates how long each container's chosen specs take. One that was never timed takes a second a spec.
func (s Selection) secondsByContainer(durations map[string]float64) map[string]float64 {
	sizes := map[string]float64{}
	for _, spec := range s.Specs {
		sizes[spec.Container]++
	}
	seconds := map[string]float64{}
	for _, spec := range s.Chosen() {
		seconds[spec.Container] += cmp.Or(durations[spec.Container]/sizes[spec.Container], 1)
	}
	return seconds
}

// deal gives each container a shard, from 1: the longest first, and each to the shard that has least.
func deal(seconds map[string]float64, shards int) map[string]int {
	longestFirst := slices.SortedFunc(maps.Keys(seconds), func(a, b string) int {
		return cmp.Or(cmp.Compare(seconds[b], seconds[a]), cmp.Compare(a, b))
	})
	loads := make([]float64, shards)
	shardOf := map[string]int{}
	for _, container := range longestFirst {
		least := slices.Index(loads, slices.Min(loads))
		loads[least] += seconds[container]
		shardOf[container] = least + 1
	}
	return shardOf
}
