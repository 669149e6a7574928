package report

import (
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Console explains every red spec, and ends with the verdict.
func (r Run) Console() string {
	var out strings.Builder
	for _, spec := range r.Specs {
		if spec.Failure != nil && spec.Verdict.Red() {
			out.WriteString(spec.Console())
		}
	}
	if remarks := r.remarks(); remarks != nil {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(remarks, "\n"))
	}
	if r.Problem != "" && !r.DryRun {
		fmt.Fprintf(&out, "\nPROBLEM: %s\n", r.Problem)
	}
	if r.Defect != nil {
		fmt.Fprintf(&out, "\nInjected defect %s: %s\n", r.Defect.Name, r.Defect.Verdict)
	}
	fmt.Fprintf(&out, "\n%s: %s\n", r.colour(), r.summary())
	return Printable(out.String())
}

// Printable replaces control characters, with which the system under test could rewrite a terminal.
func Printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return unicode.ReplacementChar
		}
		return c
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// remarks say what a green verdict leaves out.
func (r Run) remarks() (lines []string) {
	unsupported := map[string]int{}
	for _, spec := range r.Specs {
		if spec.Verdict == Unsupported {
			unsupported[spec.Reason]++
		} else if spec.Mended {
			lines = append(lines, "Known fault mended: "+spec.Text)
		}
		lines = append(lines, spec.Notes...)
		for _, what := range spec.Unchecked {
			lines = append(lines, "UNCHECKED at "+what)
		}
		for _, cost := range spec.Costs {
			lines = append(lines, "Cost: "+cost.String())
		}
		if rate := spec.Rate; rate != nil {
			lines = append(lines, fmt.Sprintf("Passed %d of %d (%d%%): %s", rate.Passed, rate.Tries, 100*rate.Passed/max(1, rate.Tries), spec.Text))
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(unsupported)) {
		lines = append(lines, fmt.Sprintf("Unsupported (%d): %s", unsupported[reason], reason))
	}
	if r.Retries > 0 {
		lines = append(lines, fmt.Sprintf("Retries: %d, of requests that are safe to repeat", r.Retries))
	}
	if len(r.Untouched) > 0 {
		lines = append(lines, "No case used: "+strings.Join(r.Untouched, ", "))
	}
	return append(lines, r.Notes...)
}

// summary is Counts, with the passes on real parts apart from those on stand-ins.
func (r Run) summary() string {
	if r.DryRun {
		return r.Problem
	}
	passes := map[bool]int{}
	for _, spec := range r.Specs {
		if spec.Verdict == Passed && spec.Real != nil {
			passes[*spec.Real]++
		}
	}
	counts := r.Counts()
	if r.Unchecked > 0 {
		counts += fmt.Sprintf(", with %d unchecked", r.Unchecked)
	}
	if passes[false] == 0 {
		return counts
	}
	return fmt.Sprintf("%s; of the passes, %d tested real parts and %d only a stand-in", counts, passes[true], passes[false])
}

func (r Run) colour() string {
	if r.DryRun {
		return "DRY RUN"
	} else if r.Green() {
		return "GREEN"
	}
	return "RED"
}

func (s Spec) diagnosis() string {
	if s.Failure == nil {
		return ""
	}
	var out strings.Builder
	for _, line := range [][2]string{
		{"cause", s.Failure.Cause}, {"note", s.Reason}, {"expected", s.Failure.Expected}, {"observed", s.Failure.Observed}, {"layer", s.Failure.Layer},
		{"so far", s.Failure.Conversation}, {"logged", s.Failure.Warnings},
		{"hint", s.Failure.Hint}, {"at", s.Failure.Location}, {"evidence", s.Failure.Evidence}, {"rerun", s.Failure.Rerun},
	} {
		if line[1] != "" {
			fmt.Fprintf(&out, "  %-9s %s\n", line[0]+":", strings.ReplaceAll(line[1], "\n", "\n            "))
		}
	}
	return out.String()
}

var markup = regexp.MustCompile("[|<>&*_`~\\[\\]\\\\\\r\\n]")

// Markdown is the job summary for GitHub. Text from the system under test goes into HTML elements, escaped.
func (r Run) Markdown() string {
	verbatim := func(text string) string {
		return "<pre>" + strings.ReplaceAll(html.EscapeString(text), "\n", "&#10;") + "</pre>"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "## KAOS acceptance: %s\n\n%s\n\n| Part |", r.colour(),
		verbatim(strings.Join(append([]string{r.Target, r.Components.String(), r.summary()}, r.remarks()...), "\n")))
	for _, verdict := range verdicts {
		fmt.Fprintf(&out, " %s |", verdict)
	}
	out.WriteString("\n|---|" + strings.Repeat("--:|", len(verdicts)) + "\n")
	counts := map[string]map[Verdict]int{}
	for _, spec := range r.Specs {
		part := spec.part()
		if counts[part] == nil {
			counts[part] = map[Verdict]int{}
		}
		counts[part][spec.Verdict]++
	}
	for _, part := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&out, "| %s |", markup.ReplaceAllStringFunc(part, func(c string) string { return fmt.Sprintf("&#%d;", c[0]) }))
		for _, verdict := range verdicts {
			fmt.Fprintf(&out, " %d |", counts[part][verdict])
		}
		out.WriteString("\n")
	}
	if r.Defect != nil {
		fmt.Fprintf(&out, "\nInjected defect `%s`: **%s**\n", r.Defect.Name, r.Defect.Verdict)
	}
	if r.Problem != "" {
		fmt.Fprintf(&out, "\n%s\n", verbatim(r.Problem))
	}
	for _, spec := range r.Specs {
		if spec.Verdict.Red() && spec.Failure != nil {
			fmt.Fprintf(&out, "\n<details><summary>%s: %s</summary>%s</details>\n", spec.Verdict, html.EscapeString(spec.Text), verbatim(spec.diagnosis()))
		}
	}
	return out.String()
}
