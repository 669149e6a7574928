package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/docs"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

var lookalike = regexp.MustCompile(`(?i)scenarios?[^/]*\.(ya?ml|json)$`)

var (
	schema = sync.OnceValue(func() mistakes.Schema { return compileSchema() })
	// An included file needs no key.
	includedSchema = sync.OnceValue(func() mistakes.Schema { return compileSchema("required") })
)

func compileSchema(without ...string) mistakes.Schema {
	var document map[string]any
	_ = json.Unmarshal(docs.ScenarioSchema, &document) // embedded, and tested
	for _, keyword := range without {
		delete(document, keyword)
	}
	compiled, _ := mistakes.Compile(document)
	return compiled
}

// Find lists the scenario files that paths name, with a remark on each file that looks like one and is passed over.
func Find(paths []string) (files, remarks []string, err error) {
	if len(paths) == 0 {
		return nil, nil, errors.New("name a scenario file, or a folder that has some")
	}
	seen := map[string]bool{}
	for _, path := range paths {
		under, err := manifest.FilesUnder(path)
		found := false
		for _, file := range under {
			target, _ := filepath.EvalSymlinks(file)
			if file == filepath.Clean(path) || manifest.IsScenario(file) {
				if found = true; !seen[target] || target == "" {
					files, seen[target] = append(files, file), true
				}
			} else if lookalike.MatchString(file) || target == "" {
				remarks = append(remarks, file+" was passed over, as it is not named *.scenario.yaml or links to nothing")
			}
		}
		if err != nil {
			return nil, nil, err
		} else if !found {
			return nil, nil, fmt.Errorf("no file under %s is named *.scenario.yaml; init writes one", path)
		}
	}
	return files, remarks, nil
}

// LoadPaths reads and checks the scenarios that paths name, and starts nothing.
func LoadPaths(paths []string) (scenarios []*Scenario, problems error) {
	files, remarks, problems := Find(paths)
	named := map[string]*Scenario{}
	for _, file := range files {
		s, err := Load(file)
		if err == nil && named[s.Name] != nil {
			err = fmt.Errorf("%s: %s has that name too; rename one", s.Position("name"), named[s.Name].File())
		}
		if problems = errors.Join(problems, err); err == nil {
			s.Remarks, remarks = append(remarks, s.Remarks...), nil
			scenarios, named[s.Name] = append(scenarios, s), s
		}
	}
	return scenarios, problems
}

// Load reads a scenario and its manifests. Its error gives file and line, and the scenario then has at least what was Read.
func Load(file string) (*Scenario, error) {
	text, err := textfile.Read(file, textfile.MaxBytes)
	if err != nil {
		return &Scenario{Read: []string{file}}, err
	}
	return Parse(file, text)
}

// Packed is a scenario that needs no disk. Objects has a list for each of its manifests; without them, those are read.
type Packed struct {
	File, Text string
	Objects    []json.RawMessage
	// Lock, if set, is the text of its lock.
	Lock string
	// Included has the text of each included file, by its path from the scenario's folder. Any other is read.
	Included map[string]string
}

// Parse is Load for a text that stands in a file's place.
func Parse(file string, text []byte) (*Scenario, error) {
	return Packed{File: file, Text: string(text)}.Load()
}

// Load checks the scenario, as if it had been read.
func (p Packed) Load() (s *Scenario, err error) {
	file, text := p.File, []byte(p.Text)
	s = &Scenario{Read: []string{file}, Packed: p}
	if s.Source, err = yamlfile.Decode(file, text, &yaml.Node{}); err != nil {
		return s, err
	} else if s.Source.Document == nil {
		return s, fmt.Errorf("%s is empty; init writes a scenario", file)
	} else if s.Source.Root, err = expand(s.Source.Root); err != nil {
		return s, s.Source.Describe(err)
	} else if err := s.include(); err != nil {
		return s, err
	}
	content, _ := reading{lenient: true}.value(s.Source.Root)
	redact.AddFields([]byte(JSON(content)))
	c := &check{Scenario: s}
	for _, mistake := range schema().Check(content) {
		c.refuse(mistake.Path, "%s", mistake.Text)
	}
	if c.problems != nil {
		return s, errors.Join(c.problems...)
	} else if err := s.Source.Root.Decode(s); err != nil {
		return s, s.Source.Describe(err)
	} else if err := c.readManifests(); err != nil {
		return s, err
	}
	c.world()
	c.cases()
	return s, errors.Join(c.problems...)
}

// A check gathers what is wrong with a scenario.
type check struct {
	*Scenario
	problems []error
	// tools has the signatures of every tool that some agent may call. It is nil if only the running pods can tell.
	tools map[string][]string
	peers []string
	// entrances has the skipped ones too, since they lead to the real application all the same.
	entrances []manifest.Object
	lost      map[string]lostSecret
}

type path = []any

func (c *check) refuse(at path, format string, args ...any) {
	if len(c.problems) >= mistakes.Most {
		return
	}
	problem := fmt.Errorf("%s: %s", c.Position(at...), fmt.Sprintf(format, args...))
	// Each row of a table repeats its case's mistakes.
	if !slices.ContainsFunc(c.problems, func(earlier error) bool { return earlier.Error() == problem.Error() }) {
		c.problems = append(c.problems, problem)
	}
}

// among keeps the search for a near name from being repeated for messages that nobody will see.
func (c *check) among(word string, choices func() []string) string {
	if len(c.problems) >= mistakes.Most {
		return ""
	}
	return mistakes.Among(word, choices())
}
