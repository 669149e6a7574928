package scenario

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kaos-acceptance/kaos-acceptance/internal/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
)

func quoted(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out) // JSON is YAML
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSpace(out.String())
}

// obstacle says why the sandbox cannot run an object, or gives "".
func obstacle(o object) string {
	image := text(o, "spec", "container", "image")
	switch runtime := text(o, "spec", "runtime"); {
	case isClusterScoped(o):
		return "it is cluster-scoped, and a scenario keeps to its own namespace"
	case o.GroupVersionKind().Group != kinds.Group && !scheme.Scheme.Recognizes(o.GroupVersionKind()):
		return "its kind needs a CRD that the sandbox lacks"
	case slices.Contains([]string{"Ingress", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod"}, o.GetKind()):
		return "the sandbox runs only KAOS's own images and routes"
	case o.GetKind() != cluster.ModelAPI && image != "" && !strings.Contains(image, "axsauze/kaos-"):
		return "the sandbox cannot run its image; E2E_IMAGE_MAP can map that to a program"
	case o.GetKind() == cluster.MCPServer && !slices.Contains([]string{"python-string", "kubernetes", "fastmcp-codemode"}, runtime):
		return "the sandbox does not have its runtime"
	}
	return ""
}

// Init writes a scenario for manifests that passes as it is.
func Init(paths []string) (string, error) {
	s := &Scenario{}
	var skips, manifests []string
	stubs := map[string]string{}
	for _, path := range paths {
		objects, err := readObjects(path)
		if err != nil {
			return "", err
		}
		manifests = append(manifests, quoted(path))
		for _, o := range objects {
			if why := obstacle(o); why == "" {
				s.objects = append(s.objects, o)
			} else if o.GetKind() == cluster.MCPServer {
				stubs[o.GetName()] = why
			} else {
				skips = append(skips, fmt.Sprintf("  - %s # %s\n", quoted(keyOf(o)), why))
			}
		}
	}
	var cases strings.Builder
	for _, agent := range s.all(cluster.Agent) {
		for _, server := range texts(agent, "spec", "mcpServers") {
			if s.find(cluster.MCPServer, server) == nil {
				stubs[server] = cmp.Or(stubs[server], "the manifests do not have it")
			}
		}
		cases.WriteString(s.firstCase(agent))
	}
	if cases.Len() == 0 {
		return "", fmt.Errorf("%s has no Agent that a scenario could reach\n%s", strings.Join(paths, ", "), strings.Join(skips, ""))
	}

	absolute, _ := filepath.Abs(paths[0])
	var out strings.Builder
	fmt.Fprintf(&out, "version: 1\nname: %s\nmanifests: [%s] # relative to this file\n",
		quoted(strings.TrimSuffix(filepath.Base(absolute), filepath.Ext(absolute))), strings.Join(manifests, ", "))
	if skips != nil {
		out.WriteString("skip:\n" + strings.Join(skips, ""))
	}
	if len(stubs) > 0 {
		out.WriteString("stubs:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(stubs)) {
		fmt.Fprintf(&out, "  %s: # %s\n    %s: {returns: its result}\n", quoted(name), stubs[name], quoted(strings.ReplaceAll(name, "-", "_")+"_tool"))
	}
	return out.String() + "cases:\n" + cases.String(), nil
}

func (s *Scenario) firstCase(agent object) string {
	name, opening := quoted(agent.GetName()), "user: Hello."
	if !isExposed(agent) && goalOf(agent) == "" {
		return ""
	} else if !isExposed(agent) {
		opening = "iteration: next"
	}
	model, expect := fmt.Sprintf("          %s:\n            - say: Hello to you.\n", name), ""
	for _, peer := range texts(agent, "spec", "agentNetwork", "access") {
		worker := s.find(cluster.Agent, peer)
		isLeaf := worker != nil && len(texts(worker, "spec", "agentNetwork", "access")) == 0 // one that names a peer may be waiting for this agent
		if isLeaf && isExposed(worker) && field(agent, "spec", "config", "reasoningLoopMaxSteps") != int64(1) {
			model = fmt.Sprintf("          %s:\n            - delegate: {to: %[2]s, task: Greet the user.}\n            - say: \"{{result}}\"\n          %[2]s:\n            - say: Hello to you.\n", name, quoted(peer))
			expect = fmt.Sprintf("          steps:\n            - {agent: %s, delegate: %s}\n", name, quoted(peer))
			break
		}
	}
	// Kubernetes changes a dollar sign in a variable, and a custom agent has instructions of its own.
	if line, _, _ := strings.Cut(strings.TrimSpace(text(agent, "spec", "config", "instructions")), "\n"); line != "" && !strings.Contains(line, "$") && field(agent, "spec", "container", "command") == nil {
		expect += fmt.Sprintf("          prompts:\n            %s: {contains: %s}\n", name, quoted(strings.TrimSpace(line)))
	}
	return fmt.Sprintf("  - name: %s\n    turns:\n      - to: %s\n        %s\n        model:\n%s        expect:\n          answer: Hello to you.\n%s",
		quoted(agent.GetName()+" answers"), name, opening, model, expect)
}

// WithReplies gives the scenario's file with the replies of a live run as each turn's model. Comments stay.
func (s *Scenario) WithReplies(run report.Run) (string, error) {
	recorded := map[string][]string{}
	for _, spec := range run.Specs {
		recorded[spec.Text] = spec.Replies
	}
	for i, c := range s.Cases {
		for j, replies := range recorded[s.Name+" "+c.Name] {
			var document yaml.Node
			if err := yaml.Unmarshal([]byte(replies), &document); err != nil {
				return "", err
			}
			turn, _ := s.source.Find("cases", i, "turns", j)
			turn.Style = 0
			at := func(key string) int {
				for k := 0; k < len(turn.Content); k += 2 {
					if turn.Content[k].Value == key {
						return k
					}
				}
				return len(turn.Content)
			}
			if at("model") == len(turn.Content) {
				turn.Content = slices.Insert(turn.Content, at("expect"), &yaml.Node{Kind: yaml.ScalarNode, Value: "model"}, nil)
			}
			turn.Content[at("model")+1] = document.Content[0]
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(s.source.Document)
	return out.String(), err
}
