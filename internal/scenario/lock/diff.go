package lock

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/write"
)

// Diff gives a unified diff from the file to what was observed, or "". How the file is laid out does not count.
func (f File) Diff(observed Lock) (string, error) {
	now, err := observed.Text()
	if err != nil {
		return "", err
	}
	stored := ""
	if f.Lock.Agents != nil {
		if stored, err = f.Lock.masked(nil).Text(); err != nil {
			return "", err
		}
	}
	return udiff.Unified(f.Path, "observed", stored, now), nil
}

// Changes says in a few words each what differs, since a diff's lines do not show whose they are.
func (f File) Changes(observed Lock) (changes []string) {
	stored := f.Lock.masked(nil)
	for _, name := range keysOf(stored.Agents, observed.Agents) {
		before, was := stored.Agents[name]
		after, is := observed.Agents[name]
		switch {
		case !was:
			changes = append(changes, "the agent "+name+" is new")
		case !is:
			changes = append(changes, "the agent "+name+" is gone")
		default:
			for _, change := range changesOf(before, after) {
				changes = append(changes, name+" "+change)
			}
		}
	}
	return changes
}

func changesOf(before, after Agent) []string {
	changes := slices.Concat(
		entryChanges("tool", before.Tools, after.Tools),
		entryChanges("peer", setOf(before.Peers), setOf(after.Peers)),
		entryChanges("limit", before.Limits, after.Limits),
		entryChanges("memory setting", before.Memory, after.Memory),
	)
	note := func(what string, old, now any) {
		if differ(old, now) {
			changes = append(changes, "differs in "+what)
		}
	}
	note("its model"+fromTo(before.Model, after.Model), before.Model, after.Model)
	note("its ModelAPI"+fromTo(before.ModelAPI, after.ModelAPI), before.ModelAPI, after.ModelAPI)
	note("its description", before.Description, after.Description)
	note("its system prompt", before.SystemPrompt, after.SystemPrompt)
	note("its instructions", before.Instructions, after.Instructions)
	note("its goal", before.Goal, after.Goal)
	note("whether it is exposed", before.Expose, after.Expose)
	note("what could be seen", before.NotSeen, after.NotSeen)
	return changes
}

func entryChanges[V any](kind string, before, after map[string]V) (changes []string) {
	for _, name := range keysOf(before, after) {
		old, was := before[name]
		now, is := after[name]
		switch {
		case !was:
			changes = append(changes, fmt.Sprintf("gains the %s %s", kind, name))
		case !is:
			changes = append(changes, fmt.Sprintf("loses the %s %s", kind, name))
		case differ(old, now):
			changes = append(changes, fmt.Sprintf("differs in the %s %s%s", kind, name, fromTo(old, now)))
		}
	}
	return changes
}

// fromTo gives both values if each is one word. Longer ones are left to the diff.
func fromTo(old, now any) string {
	first, _ := write.YAML(old)
	second, _ := write.YAML(now)
	if len(strings.Fields(first)) != 1 || len(strings.Fields(second)) != 1 {
		return ""
	}
	return fmt.Sprintf(" (was %s, is %s)", strings.TrimSpace(first), strings.TrimSpace(second))
}

// differ goes by the written form, since a number's type depends on where it was read.
func differ(a, b any) bool {
	first, _ := write.YAML(a) // Diff reports what cannot be written
	second, _ := write.YAML(b)
	return first != second
}

func keysOf[V any](a, b map[string]V) []string {
	return sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
