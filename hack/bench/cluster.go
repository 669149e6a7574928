package main

import (
	"context"
	"fmt"
)

// measureCluster times the smoke specs and the whole run on the user's cluster, in turn with a baseline's if there is one.
func (b *bench) measureCluster(ctx context.Context, baseline binary, label string) error {
	pods := map[string]int{}
	builds := map[string]binary{"": b.suite}
	if baseline != "" {
		builds["baseline_"] = baseline
	}
	for range 2 {
		for part, filter := range map[string]string{"smoke": "smoke", "suite": label} {
			for prefix, build := range builds {
				b.suite = build
				err := b.time(prefix+part, func() error {
					run, err := b.runGreen(ctx, prefix+part, nil, "--label-filter="+filter, fmt.Sprint("--procs=", b.Processes))
					pods[prefix+part] = 0
					for _, spec := range run.Specs {
						pods[prefix+part] += spec.Pods
					}
					return err
				})
				if err != nil {
					return err
				}
			}
		}
	}
	return b.publish(map[string]any{"seconds": b.Seconds, "pods": pods, "over_baseline": overBaseline(b.Seconds, pods), "processes": b.Processes})
}

// overBaseline has no ratio where the baseline has no figure, as for specs that start no pod.
func overBaseline(seconds map[string]float64, pods map[string]int) map[string]float64 {
	ratios := map[string]float64{}
	for _, part := range []string{"smoke", "suite"} {
		if was := seconds["baseline_"+part]; was > 0 {
			ratios[part] = round(seconds[part] / was)
		}
		if was := pods["baseline_"+part]; was > 0 {
			ratios[part+"_pods"] = round(float64(pods[part]) / float64(was))
		}
	}
	return ratios
}
