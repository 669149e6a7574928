// Package format reads a scenario with its manifests, and refuses what is wrong with it before anything starts.
package format

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

// DelegationPrefix makes a tool's name of a peer's.
const DelegationPrefix = "delegate_to_"

// The kinds of run, for a case's Only.
const (
	Scripted = "scripted"
	Live     = "live"
)

// A Scenario is one file, with the objects of its manifests. docs/scenario.schema.json describes each key.
type Scenario struct {
	Name        string
	Manifests   []Manifest
	Skip        []string
	Secrets     map[string]map[string]Secret
	Images      []Image
	Stubs       map[string]map[string]List[Entry]
	HTTP        map[string]API
	IgnoreHosts []string `yaml:"ignoreHosts"`
	Cases       []Case
	// Lock is a path, or "".
	Lock string

	// Source has anchors and each written out.
	Source  yamlfile.Source `yaml:"-"`
	Objects manifest.Set    `yaml:"-"`
	Packed  Packed          `yaml:"-"`
	// Read lists the files and folders that it was read from.
	Read []string `yaml:"-"`
	// LeftOut says what of the manifests is not among the Objects, but for what is skipped.
	LeftOut []string `yaml:"-"`
	// HiddenAPIs names those whose address is not in the manifests, so that only a container's network leads there.
	HiddenAPIs []string `yaml:"-"`
	// Unresolved names the references that would keep the manifests from running.
	Unresolved error    `yaml:"-"`
	Remarks    []string `yaml:"-"`

	// origins has the file of each top-level key that was included.
	origins map[string]yamlfile.Source
}

// Deployed is true for a scenario about agents that are already there.
func (s *Scenario) Deployed() bool { return len(s.Manifests) == 0 }

// Ignores is true for a refused host that ignoreHosts covers. An entry covers the names under it, and any port unless it has one.
func (s *Scenario) Ignores(refused string) bool {
	hostPort := refused
	if end := strings.IndexAny(refused, " /"); end >= 0 {
		hostPort = refused[:end]
	}
	host, _, _ := strings.Cut(hostPort, ":")
	return slices.ContainsFunc(s.IgnoreHosts, func(entry string) bool {
		under := "." + strings.ToLower(entry)
		if !strings.Contains(hostPort, ":") { // only its name was looked up
			under, _, _ = strings.Cut(under, ":")
		}
		return strings.HasSuffix("."+host, under) || strings.HasSuffix("."+hostPort, under)
	})
}

// File is the path that it was read from.
func (s *Scenario) File() string { return s.Source.Name }

// Path resolves one that the scenario has.
func (s *Scenario) Path(path string) string { return pathFrom(filepath.Dir(s.File()), path) }

// Position gives the file and line of a value.
func (s *Scenario) Position(path ...any) string {
	for key, included := range s.origins {
		if len(path) > 0 && path[0] == key {
			return included.Position(path...)
		}
	}
	return s.Source.Position(path...)
}

// A Manifest is a path, or a chart.
type Manifest struct {
	Path string
	manifest.Chart
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (m *Manifest) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		return node.Decode(&m.Chart)
	}
	return node.Decode(&m.Path)
}

// A Secret is one key's value, or the variable that has it.
type Secret struct{ Env, Value string }

// An Image is an entry of an image map.
type Image struct {
	Match, Dir, Archive  string
	Command, Args, Reads []string
	Env                  map[string]string
}

// An API is an outside one that the suite serves.
type API struct {
	Replaces string
	Routes   map[string]List[Entry]
}

// An Entry is one way in which a stub's tool or an API's route answers.
type Entry struct {
	When    Args          `json:"when,omitempty"`
	Returns Body          `json:"returns"`
	Raises  string        `json:"raises,omitempty"`
	Status  int           `json:"status,omitempty"`
	Times   int           `json:"times,omitempty"`
	Delay   time.Duration `json:"delay,omitempty"`
}

// A List is written as one, or as its only item.
type List[T any] []T

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.SequenceNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	return node.Decode((*[]T)(l))
}

// MarshalYAML implements yaml.Marshaler.
func (l List[T]) MarshalYAML() (any, error) {
	if len(l) == 1 {
		return l[0], nil
	}
	return []T(l), nil
}

// A Case becomes a spec.
type Case struct {
	Name string
	Tags []string `yaml:",omitempty"`
	// Only is Scripted, Live, or "" for both.
	Only string `yaml:",omitempty"`
	// MinPass is 0 where the run's holds.
	MinPass float64 `yaml:"minPass,omitempty"`
	Fresh   Fresh   `yaml:",omitempty"`
	Turns   []Turn
}

// A Turn is one thing that is asked, and what must come of it.
type Turn struct {
	To        string             `yaml:",omitempty"`
	Call      *DirectCall        `yaml:",omitempty"`
	As        string             `yaml:",omitempty"`
	Session   string             `yaml:",omitempty"`
	Headers   map[string]string  `yaml:",omitempty"`
	User      string             `yaml:",omitempty"`
	Task      string             `yaml:",omitempty"`
	Iteration string             `yaml:",omitempty"`
	Remember  string             `yaml:",omitempty"`
	Stop      string             `yaml:",omitempty"`
	Start     string             `yaml:",omitempty"`
	Restart   string             `yaml:",omitempty"`
	Budgets   Args               `yaml:",omitempty"`
	Stream    bool               `yaml:",omitempty"`
	Timeout   time.Duration      `yaml:",omitempty"`
	Model     map[string][]Reply `yaml:",omitempty"`
	Expect    Expectation        `yaml:",omitempty"`
	Save      Saves              `yaml:",omitempty"`

	// Saved has the values that are filled in.
	Saved Saved `yaml:"-"`

	// node is the turn as it was written.
	node     *yaml.Node
	position func(path ...any) string
}

// openings counts the keys of which a turn has exactly one.
func (t Turn) openings() int {
	return count(t.User != "", t.Task != "", t.Iteration != "", t.Remember != "", t.Call != nil, t.Stop != "", t.Start != "", t.Restart != "")
}

// At gives the file and line of a value in the turn.
func (t Turn) At(path ...any) string {
	if t.position == nil {
		return ""
	}
	return t.position(path...)
}

// A DirectCall goes to a tool with no agent between.
type DirectCall struct {
	Server, Tool string
	Args         Args
}

// A Reply is what a scripted model answers one request with.
type Reply struct {
	Say      *string       `yaml:",omitempty"`
	Call     List[Call]    `yaml:",omitempty,flow"`
	Delegate *Delegation   `yaml:",omitempty,flow"`
	Fail     *Fail         `yaml:",omitempty,flow"`
	Delay    time.Duration `yaml:",omitempty"`
}

// Calls gives a delegation as a call too.
func (r Reply) Calls() []Call {
	if r.Delegate != nil {
		return []Call{{Tool: DelegationPrefix + r.Delegate.To, Args: Args{"task": r.Delegate.Task}}}
	}
	return r.Call
}

// A Delegation hands a task to a peer.
type Delegation struct{ To, Task string }

// A Call is one that a model asks for.
type Call struct {
	Tool     string
	Args     Args   `yaml:",omitempty"`
	Raw      string `yaml:",omitempty"`
	Invented bool   `yaml:",omitempty"`
}

// A Fail is a model's error. Times is "" for once, a number, or "always".
type Fail struct {
	Status int
	Times  string `yaml:",omitempty"`
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (f *Fail) UnmarshalYAML(node *yaml.Node) error {
	type keyed Fail
	if node.Kind == yaml.MappingNode {
		return node.Decode((*keyed)(f))
	}
	return node.Decode(&f.Status)
}

// An Expectation is all that a turn checks. Steps is nil where it says nothing of them.
type Expectation struct {
	Answer  *Matcher            `yaml:",omitempty"`
	Steps   []Step              `yaml:",omitempty"`
	Order   string              `yaml:",omitempty"`
	Never   []Step              `yaml:",omitempty"`
	Prompts map[string]*Matcher `yaml:",omitempty"`
	Offers  map[string]Offer    `yaml:",omitempty"`
	State   string              `yaml:",omitempty"`
	Fails   *bool               `yaml:",omitempty"`
	Within  time.Duration       `yaml:",omitempty"`
	Tokens  *int                `yaml:",omitempty"`
}

// An Offer is all that an agent's model is offered. A list is nil where it says nothing.
type Offer struct{ Tools, Peers []string }

// A Step describes tool calls, delegations or requests to an outside API.
type Step struct {
	Agent    string              `yaml:",omitempty"`
	Tool     string              `yaml:",omitempty"`
	Delegate string              `yaml:",omitempty"`
	HTTP     string              `yaml:",omitempty"`
	Request  *Matcher            `yaml:",omitempty"`
	Headers  map[string]*Matcher `yaml:",omitempty"`
	Args     Wanted              `yaml:",omitempty,flow"`
	Result   *Matcher            `yaml:",omitempty"`
	Error    *Matcher            `yaml:",omitempty"`
	Times    *int                `yaml:",omitempty"`
	Save     Saves               `yaml:",omitempty"`
}

// UnmarshalYAML reads a delegation's tool as the delegation.
func (s *Step) UnmarshalYAML(node *yaml.Node) error {
	type written Step
	err := node.Decode((*written)(s))
	if peer, is := strings.CutPrefix(s.Tool, DelegationPrefix); is && s.Delegate == "" {
		s.Tool = ""
		s.Delegate = peer
	}
	return err
}

// IsForbidden is true for a step with times: 0, which is a never by another name.
func (s Step) IsForbidden() bool { return s.Times != nil && *s.Times == 0 }

func (s Step) String() string {
	text := s.Agent
	if text == "" {
		text = "any agent"
	}
	switch {
	case s.Delegate != "":
		text += " delegates to " + s.Delegate
	case s.HTTP != "":
		text += " asks " + s.HTTP
	default:
		text += " calls " + s.Tool
	}
	if s.Request != nil {
		text += " for " + s.Request.String()
	}
	if s.Args != nil {
		args, _ := json.Marshal(s.Args) // it was read as JSON values
		text += " " + string(args)
	}
	for _, name := range sortedKeys(s.Headers) {
		text += " with " + name + ": " + s.Headers[name].String()
	}
	if s.Result != nil {
		text += " -> " + s.Result.String()
	} else if s.Error != nil {
		text += " -> error: " + s.Error.String()
	}
	return text
}
