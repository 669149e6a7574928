package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// findings sort the entries whose range ended at the old release.
type findings struct {
	// seen fail on the new one as they did, and fixed pass there.
	seen, fixed known.List
	// unseen are carried over, since the run could not tell: their part was a stand-in, or their spec may pass, was red or did not run.
	unseen known.List
}

// moveRanges gives the list with each range that ended at the old release widened, unless its fault is fixed.
func (m move) moveRanges(text []byte, run report.Run) (moved []byte, found findings, err error) {
	entries, _, err := parseList(text)
	if err != nil {
		return nil, found, err
	}
	wanted := make([]string, len(entries))
	for i, entry := range entries {
		wanted[i] = m.widened(entry)
		if wanted[i] == entry.Versions {
			continue
		}
		spec := specOf(entry, run)
		part, _ := run.Components.Find(entry.Component)
		switch tested := m.isTheRelease(part); {
		case tested && spec.Verdict == report.KnownFailure && spec.Reason == singleSpaced(entry.Reason):
			found.seen = append(found.seen, entry)
		case tested && spec.Verdict == report.Passed && !entry.MayPass:
			found.fixed = append(found.fixed, entry)
			wanted[i] = entry.Versions
		default:
			found.unseen = append(found.unseen, entry)
		}
	}
	moved, err = setRanges(text, wanted)
	return moved, found, err
}

func (m move) widened(entry known.Failure) string {
	switch {
	case entry.Component == component.LiteLLM: // it has releases of its own
		return entry.Versions
	case entry.Versions == m.from:
		return fmt.Sprintf(">=%s <=%s", m.from, m.to)
	}
	return regexp.MustCompile(`<= *`+regexp.QuoteMeta(m.from)+`\b`).ReplaceAllString(entry.Versions, "<="+m.to)
}

func specOf(entry known.Failure, run report.Run) report.Spec {
	if i := slices.IndexFunc(run.Specs, func(spec report.Spec) bool { return singleSpaced(spec.Text) == singleSpaced(entry.Spec) }); i >= 0 {
		return run.Specs[i]
	}
	return report.Spec{}
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// parseList gives each entry with what it inherits, and as it is written.
func parseList(text []byte) (known.List, []yaml.Node, error) {
	var merged struct{ Failures known.List }
	var written struct{ Failures []yaml.Node }
	if err := yaml.Unmarshal(text, &merged); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", listFile, err)
	}
	err := yaml.Unmarshal(text, &written)
	return merged.Failures, written.Failures, err
}

// setRanges gives each entry its range, and changes no other line. It goes from the top, since an entry inherits from those above it.
func setRanges(text []byte, wanted []string) ([]byte, error) {
	for last := -1; ; {
		entries, nodes, err := parseList(text)
		if err != nil {
			return nil, err
		}
		i := 0
		for i < len(entries) && entries[i].Versions == wanted[i] {
			i++
		}
		if i == len(entries) {
			return text, nil
		}
		if i <= last || nodes[i].Style == yaml.FlowStyle {
			return nil, fmt.Errorf("%s:%d: the entry's versions cannot be set; write it with one key a line", listFile, nodes[i].Line)
		}
		text, last = setRange(text, nodes[i], wanted[i]), i
	}
}

// setRange replaces an entry's own range. One that inherits its range gets its own, under the line that says so.
func setRange(text []byte, entry yaml.Node, versions string) []byte {
	lines := strings.SplitAfter(string(text), "\n")
	if key, value := field(entry, "versions"); key != nil {
		lines[value.Line-1] = strings.Replace(lines[value.Line-1], value.Value, versions, 1)
	} else if key, _ := field(entry, "<<"); key != nil {
		lines[key.Line-1] += fmt.Sprintf("%sversions: %q\n", strings.Repeat(" ", key.Column-1), versions)
	}
	return []byte(strings.Join(lines, ""))
}

func field(mapping yaml.Node, name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}
