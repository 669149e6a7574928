package python

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
)

//go:embed improvements.yaml
var improvementList []byte

// An improvement changes what KAOS does, in a way that the protocols allow.
type improvement struct {
	Change string `yaml:"change"`
	Edits  []struct {
		File string `yaml:"file"`
		At   string `yaml:"at"`
		// Before goes in front of At. If there is none, Instead takes At's place.
		Before  string `yaml:"before"`
		Instead string `yaml:"instead"`
	} `yaml:"edits"`
}

// improvementsFor gives the improvements that fit a source, and names the others.
func improvementsFor(source string, progress io.Writer) ([]Change, error) {
	var all []improvement
	if _, err := yamlfile.Decode("improvements.yaml", improvementList, &all); err != nil {
		return nil, err
	}
	changes := []Change{}
	for _, one := range all {
		if change, fits := one.in(source); fits {
			changes = append(changes, change)
		} else {
			fmt.Fprintf(progress, "Left out, since it was written for other code: %s\n", one.Change)
		}
	}
	return changes, nil
}

func (m improvement) in(source string) (change Change, fits bool) {
	change.Change = m.Change
	for _, e := range m.Edits {
		content, err := os.ReadFile(filepath.Join(source, e.File))
		text := string(content)
		if err != nil || strings.Count(text, e.At) != 1 {
			return Change{}, false
		}
		start := strings.Index(text, e.At)
		made := edit{File: e.File, Start: start, End: start + len(e.At), Text: e.Instead}
		if e.Before != "" {
			made.Text = e.Before + e.At
		}
		if change.Edits == nil {
			change.Line = Line{e.File, 1 + strings.Count(text[:start], "\n")}
		}
		change.Edits = append(change.Edits, made)
	}
	return change, true
}
