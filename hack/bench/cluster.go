package main

import (
	"context"
	"fmt"
)

// measureCluster times the smoke specs and the whole run on the user's cluster, in turn with a baseline's if there is one.
func (b *bench) measureCluster(ctx context.Context, baseline binary, label string) error {
	pods, ratios := map[string]int{}, map[string]float64{}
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
			if baseline != "" {
				ratios[part] = round(b.Seconds[part] / b.Seconds["baseline_"+part])
				ratios[part+"_pods"] = round(float64(pods[part]) / float64(pods["baseline_"+part]))
			}
		}
	}
	return b.publish(map[string]any{"seconds": b.Seconds, "pods": pods, "over_baseline": ratios, "processes": b.Processes})
}
