package scenario

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
)

// Options say how scenarios run. They travel to each process of the run.
type Options struct {
	// Paths are files, or folders with scenario files.
	Paths []string
	// Live keeps the real models.
	Live bool
	// Repeat is how often each case runs, and MinPass the share of those runs that must pass.
	Repeat  int
	MinPass float64
}

func isScenario(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".scenario.yaml") || strings.HasSuffix(name, ".scenario.yml")
}

// filesUnder lists a file, or those under a folder that keep allows. Hidden folders are passed over.
func filesUnder(path string, keep func(name string) bool) (files []string, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		var neighbours []string
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			neighbours = append(neighbours, entry.Name())
		}
		return nil, fmt.Errorf("there is no file or folder %s%s", path, nearest(filepath.Base(path), neighbours))
	} else if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir() {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && keep(name) {
			files = append(files, filepath.Join(path, name))
		}
		return err
	})
	return files, err
}

// LoadPaths reads and checks the scenarios that paths name, and starts nothing.
func LoadPaths(paths []string) ([]*Scenario, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a scenario file, or a folder that has some")
	}
	var files []string
	for _, path := range paths {
		found, err := filesUnder(path, isScenario)
		if err != nil {
			return nil, err
		} else if found == nil {
			return nil, fmt.Errorf("no file under %s is named *.scenario.yaml; init writes one", path)
		}
		for _, file := range found {
			if file = filepath.Clean(file); !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return loadAll(files)
}

func loadAll(files []string) (scenarios []*Scenario, problems error) {
	named := map[string]*Scenario{}
	for _, file := range files {
		s, err := Load(file)
		if err == nil && named[s.Name] != nil {
			err = fmt.Errorf("%s: %s has that name too; rename one", s.source.Position("name"), named[s.Name].source.Name)
		}
		if problems = errors.Join(problems, err); err == nil {
			scenarios, named[s.Name] = append(scenarios, s), s
		}
	}
	return scenarios, problems
}

// Load reads a scenario and its manifests. Its error gives file and line.
func Load(file string) (*Scenario, error) {
	var content any
	source, err := yamlfile.Read(file, &content)
	if err != nil {
		return nil, err
	} else if err := checkSchema(source, content); err != nil {
		return nil, err
	}
	s := &Scenario{source: source}
	keepDatesAsText(source.Root)
	if err := source.Root.Decode(s); err != nil {
		return nil, source.Describe(err)
	} else if err := s.readManifests(); err != nil {
		return nil, err
	}
	asJSON, _ := json.Marshal(content) // the schema has taken it
	redact.AddFields(asJSON)
	for _, o := range s.objects { // before anything is applied, and for a run that finds them applied
		cluster.RegisterSecrets(o)
	}
	return s, s.checkCases()
}

func keepDatesAsText(node *yaml.Node) {
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDatesAsText(child)
	}
}

// Deployed is true for a scenario about agents that are already there.
func (s *Scenario) Deployed() bool { return len(s.Manifests) == 0 }

// File is the path that it was read from.
func (s *Scenario) File() string { return s.source.Name }

// Position gives the file and line of a top-level key.
func (s *Scenario) Position(key string) string { return s.source.Position(key) }

func (s *Scenario) checkCases() error {
	var problems []error
	seen := map[string]bool{}
	for i, c := range s.Cases {
		if seen[c.Name] {
			problems = append(problems, fmt.Errorf("%s: another case is named %q", s.source.Position("cases", i, "name"), c.Name))
		}
		seen[c.Name] = true
		for j := range c.Turns {
			c.Turns[j].at = func(path ...any) string { return s.source.Position(append([]any{"cases", i, "turns", j}, path...)...) }
			if len(problems) < maxProblems {
				problems = append(problems, s.checkTurn(c.Turns[j])...)
			}
		}
	}
	return errors.Join(problems...)
}

func (s *Scenario) checkTurn(t turn) (problems []error) {
	refuse := func(wrong bool, problem string, path ...any) {
		if wrong {
			problems = append(problems, fmt.Errorf("%s: %s", t.at(path...), problem))
		}
	}
	agent := func(name string, path ...any) {
		if name != "" && !s.Deployed() && s.find(cluster.Agent, name) == nil {
			refuse(true, fmt.Sprintf("the manifests have no Agent %q%s", name, nearest(name, s.names(cluster.Agent))), path...)
		}
	}
	agent(t.To, "to")
	refuse(len(slices.DeleteFunc([]string{t.User, t.Task, t.Iteration}, func(text string) bool { return text == "" })) != 1, "a turn has exactly one of user, task and iteration")
	refuse(t.Budgets != nil && t.Task == "", "budgets are for a task", "budgets")
	refuse(t.Expect.State != "" && t.Task == "", "only a task has a state", "expect", "state")
	if to := s.find(cluster.Agent, t.To); to != nil {
		refuse(t.Iteration != "" && goalOf(to) == "", "the Agent "+t.To+" has no config.autonomous.goal, and so no iterations", "iteration")
		refuse(t.Iteration == "" && !isExposed(to), "the Agent "+t.To+" has expose: false, so nothing can reach it", "to")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Model)) {
		agent(name, "model", name)
		for k, r := range t.Model[name] {
			agent(cmp.Or(r.Delegate, &delegation{}).To, "model", name, k)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Expect.Prompts)) {
		agent(name, "expect", "prompts", name)
	}
	for key, steps := range map[string][]step{"steps": t.Expect.Steps, "never": t.Expect.Never} {
		for k, step := range steps {
			agent(step.Agent, "expect", key, k)
			agent(step.Delegate, "expect", key, k)
			refuse((step.Tool == "") == (step.Delegate == ""), "a step has exactly one of tool and delegate", "expect", key, k)
			refuse(step.Result != nil && step.Error != nil, "a step has a result or an error, and not both", "expect", key, k)
		}
	}
	return problems
}
