package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	helmHook   = "helm.sh/hook"
	helmWeight = "helm.sh/hook-weight"
	argoHook   = "argocd.argoproj.io/hook"
	argoWave   = "argocd.argoproj.io/sync-wave"
)

// A phase is a part of a first installation.
type phase int

const (
	before phase = iota
	during
	after
	// never is that of a hook for a deletion, an upgrade, a rollback, a failure or a test.
	never
)

var phases = map[string]phase{"pre-install": before, "post-install": after, "presync": before, "sync": during, "postsync": after}

// Hook gives the events that Argo CD or Helm keeps an object for, as they are written. It is "" for any other object.
func (o Object) Hook() string {
	return strings.TrimSpace(cmp.Or(o.annotation(argoHook), o.annotation(helmHook)))
}

func (o Object) annotation(name string) string { return o.Text("metadata", "annotations", name) }

func (o Object) phase() phase {
	if o.Hook() == "" {
		return during
	}
	first := never
	for event := range strings.SplitSeq(strings.ToLower(o.Hook()), ",") {
		if p, installs := phases[strings.TrimSpace(event)]; installs {
			first = min(first, p)
		}
	}
	return first
}

// IsInstalled is false for a hook that a first installation does not run.
func (o Object) IsInstalled() bool { return o.phase() != never }

func (o Object) weight() int {
	weight, _ := strconv.Atoi(cmp.Or(o.annotation(argoWave), o.annotation(helmWeight))) // Helm too takes anything else for 0
	return weight
}

// Waves gives the keys of Jobs in groups, of which each must end before the next starts. Hooks run one by one, by their weights and names.
// Other Jobs start beside the first hook that follows the installation, since they may be waiting for it.
func Waves(jobs []Object) (waves [][]string) {
	jobs = slices.Clone(jobs)
	slices.SortFunc(jobs, func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.phase(), b.phase()), cmp.Compare(a.weight(), b.weight()), cmp.Compare(a.GetName(), b.GetName()))
	})
	for i, job := range jobs {
		if i > 0 && jobs[i-1].phase() == during && (job.phase() == after || job.weight() == jobs[i-1].weight()) {
			waves[len(waves)-1] = append(waves[len(waves)-1], job.Key())
		} else {
			waves = append(waves, []string{job.Key()})
		}
	}
	return waves
}
