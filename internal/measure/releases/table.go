package releases

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// Table is Markdown: each release's counts, then the releases that have each feature and each fault.
func Table(all []Release, published []string) string {
	var out strings.Builder
	out.WriteString("| Release | Verdict | Passed | Known failure | Unsupported | Red |\n|---|---|--:|--:|--:|--:|\n")
	features, faults := map[string]map[string]bool{}, map[string]map[string]bool{}
	mark := func(rows map[string]map[string]bool, row, version string, has bool) {
		if rows[row] == nil {
			rows[row] = map[string]bool{}
		}
		rows[row][version] = rows[row][version] || has
	}
	for _, release := range all {
		counts := map[report.Verdict]int{}
		for _, spec := range release.Specs {
			counts[spec.Verdict]++
			for _, need := range spec.Needs {
				mark(features, need, release.Version, spec.Verdict == report.Passed || spec.Verdict == report.KnownFailure)
			}
			switch spec.Verdict {
			case report.KnownFailure:
				mark(faults, spec.Reason, release.Version, true)
			case report.Failed:
				mark(faults, "RED: "+spec.Text, release.Version, true)
			}
		}
		fmt.Fprintf(&out, "| %s | %s | %d | %d | %d | %d |\n", release.Version, release.Verdict,
			counts[report.Passed], counts[report.KnownFailure], counts[report.Unsupported], counts[report.Failed]+counts[report.Blocked])
	}
	for i, rows := range []map[string]map[string]bool{features, faults} {
		fmt.Fprintf(&out, "\n| %s | Seen in |\n|---|---|\n", []string{"Feature", "Fault"}[i])
		for _, row := range slices.Sorted(maps.Keys(rows)) {
			fmt.Fprintf(&out, "| %s | %s |\n", strings.NewReplacer("|", `\|`, "&#39;", "'", "\n", " ").Replace(html.EscapeString(row)), spans(published, rows[row]))
		}
	}
	return out.String()
}

// spans joins neighbouring releases, as in "0.3.0, 0.4.5 to 0.6.0".
func spans(published []string, has map[string]bool) string {
	var parts []string
	for i, version := range published {
		switch {
		case !has[version]:
		case i > 0 && has[published[i-1]]:
			first, _, _ := strings.Cut(parts[len(parts)-1], " ")
			parts[len(parts)-1] = first + " to " + version
		default:
			parts = append(parts, version)
		}
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, ", ")
}
