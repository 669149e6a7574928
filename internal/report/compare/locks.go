package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// addLock compares what the agents could do in the two runs, whatever the lock file said in each.
func (r *Review) addLock(c Change) {
	lock := c.After.Lock
	if lock == nil {
		return
	}
	diff := Diff{Name: lock.Path, Stale: lock.Diff != "" && c.After.Verdict.Red()}
	if old, known := r.earlierLock(c); known {
		diff.Text = withKeys(unified(old, lock.Text), lock.Text)
	}
	if diff.Text == "" && diff.Stale {
		diff.Text = lock.Diff
	}
	if diff.Text != "" && !slices.Contains(r.Locks, diff) { // scenarios may share a lock
		r.Locks = append(r.Locks, diff)
	}
}

// earlierLock is "" for a new lock, and not known if the old run had its case and did not run it.
func (r *Review) earlierLock(c Change) (text string, known bool) {
	if c.Before.Lock != nil {
		return c.Before.Lock.Text, true
	}
	for _, spec := range r.Before.Specs {
		if spec.Lock != nil && spec.Lock.Path == c.After.Lock.Path { // its scenario was renamed
			return spec.Lock.Text, true
		}
	}
	return "", c.Before.Verdict == Absent
}

// unified gives a diff without the two lines that name its files.
func unified(before, after string) string {
	_, hunks, _ := strings.Cut(udiff.Unified("before", "after", before, after), "+++ after\n")
	return hunks
}

// withKeys adds to each hunk's header the YAML keys above its first change, so that a reader sees whose tool it is.
func withKeys(diff, after string) string {
	lines, text := strings.Split(diff, "\n"), strings.Split(after, "\n")
	for header, line := range lines {
		var start int
		_, position, _ := strings.Cut(line, " +")
		if _, err := fmt.Sscanf(position, "%d", &start); err != nil || !strings.HasPrefix(line, "@@ ") {
			continue
		}
		hunk := lines[header+1:]
		context := slices.IndexFunc(hunk, func(line string) bool { return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") })
		if context >= 0 {
			above := text[:min(len(text), max(0, start-1)+context)]
			lines[header] = strings.TrimSpace(line + " " + keysAbove(above, hunk[context][1:]))
		}
	}
	return strings.Join(lines, "\n")
}

// keysAbove joins the lines that a line is nested in.
func keysAbove(above []string, line string) string {
	var keys []string
	depth := indentOf(line)
	for i := len(above) - 1; i >= 0 && depth > 0; i-- {
		if key := strings.TrimSpace(above[i]); key != "" && indentOf(above[i]) < depth {
			keys = append(keys, strings.TrimSuffix(strings.TrimPrefix(key, "- "), ":"))
			depth = indentOf(above[i])
		}
	}
	slices.Reverse(keys)
	return strings.Join(keys, " > ")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
