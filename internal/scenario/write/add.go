package write

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// CanAdd says beforehand if AddCase could not write the file.
func CanAdd(file string) error {
	opened, err := os.OpenFile(file, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return opened.Close()
}

// AddCase adds a case to a scenario's file, as that is now, and changes no byte of what is there.
// If it cannot, its error says where the case is kept.
func AddCase(file string, c format.Case) error {
	added, err := nodeOf(c)
	if err != nil {
		return err
	}
	mask(added)
	asItem, err := encode(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{added}})
	if err != nil {
		return err
	}
	err = textfile.Insert(file, func(text string) (textfile.Insertion, error) { return choose(file, text, added, asItem) })
	if err != nil {
		return fmt.Errorf("the chat was not added to %s: %w\n%s", file, err, keepAside(file, asItem))
	}
	return nil
}

// choose gives the first insertion with which the scenario has its old cases, each as it was, and the new one.
func choose(file, text string, added *yaml.Node, asItem string) (textfile.Insertion, error) {
	before, err := load(format.Packed{File: file}, text)
	if err != nil {
		return textfile.Insertion{}, err
	}
	old, _ := before.Source.Find("cases")
	insertions, err := newLayout(text, before.Source.Document, old).insertions(added, asItem)
	for _, insertion := range insertions {
		after, loadErr := load(before.Packed, insertion.Into(text))
		if err = cmp.Or(err, loadErr); loadErr != nil {
			continue
		}
		cases, _ := after.Source.Find("cases")
		last := slices.Concat(old.Content, []*yaml.Node{added})
		first := slices.Concat([]*yaml.Node{added}, old.Content)
		if slices.EqualFunc(cases.Content, last, same) || slices.EqualFunc(cases.Content, first, same) {
			return insertion, nil
		}
	}
	return textfile.Insertion{}, cmp.Or(err, errors.New("no place in it would leave its other cases as they are"))
}

// load reads no manifest that the scenario has packed already.
func load(scenario format.Packed, text string) (*format.Scenario, error) {
	plain, err := textfile.Decode(scenario.File, []byte(text))
	if err != nil {
		return nil, err
	}
	scenario.Text = string(plain)
	return scenario.Load()
}

func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

// keepAside saves a case beside its file, since the terminal may be gone. It gives a sentence that says where.
func keepAside(file, item string) string {
	aside, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".chat-*.txt")
	if err == nil {
		_, err = aside.WriteString(item)
		if errors.Join(err, aside.Close()) == nil {
			return "The case is in " + aside.Name()
		}
		_ = os.Remove(aside.Name())
	}
	return "This is the case:\n" + item
}
