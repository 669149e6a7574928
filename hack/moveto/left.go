package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
)

func (m move) printWhatIsLeft(run report.Run, faults findings) {
	fmt.Fprintf(m.out, "\nThe suite now has KAOS %s. Of the known failures, %d are still there, %d are fixed, and %d are carried over unseen.\n",
		m.to, len(faults.seen), len(faults.fixed), len(faults.unseen))
	fmt.Fprintln(m.out, "\nLeft to do:")
	step := func(text string, items []string) {
		if items != nil {
			fmt.Fprintf(m.out, "- %s:\n    %s\n", text, strings.Join(items, "\n    "))
		}
	}
	step("Mend each red spec, or add its fault to "+listFile, run.Red())
	step("Say in the manual that these faults end with "+m.from, distinct(faults.fixed, func(f known.Failure) string { return f.Reason }))
	step("Check the faults that were carried over, with these parts real. One that is fixed will turn its spec red",
		distinct(faults.unseen, func(f known.Failure) string { return f.Component }))
	fmt.Fprintln(m.out, "- Compare the stand-in operator and its types with the release's, and run make generate.")
	fmt.Fprintln(m.out, "- Run make durations.")
	step("Renew what these pages say of "+m.from, m.pagesOfTheOldRelease())
}

func distinct(list known.List, text func(known.Failure) string) (texts []string) {
	for _, entry := range list {
		texts = append(texts, text(entry))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// pagesOfTheOldRelease are not edited, since most of them say what was measured on it.
func (m move) pagesOfTheOldRelease() []string {
	pages, _ := filepath.Glob("docs/*.md") // the pattern is valid
	pages = slices.DeleteFunc(append(pages, "README.md"), func(page string) bool {
		text, _ := os.ReadFile(page)
		return !bytes.Contains(text, []byte(m.from))
	})
	if len(pages) == 0 {
		return nil
	}
	return pages
}
