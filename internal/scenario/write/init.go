package write

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const schemaLine = "# yaml-language-server: $schema=./" + SchemaFile + "\n"

// quoted gives JSON, which is YAML.
func quoted(text string) string { return format.JSON(text) }

// A Sandbox says why it could not run a container's image, or gives nil.
type Sandbox func(corev1.Container) error

// obstacle says why the sandbox cannot run an object, or gives "".
func (d *draft) obstacle(o manifest.Object) string {
	switch runtime := o.Text("spec", "runtime"); {
	case o.IsEntrance():
		return ""
	case o.IsClusterScoped():
		return "it is cluster-scoped, and a scenario keeps to its own namespace"
	case !o.IsBuiltInOrKAOS():
		return "its kind needs a CRD that the sandbox lacks"
	case o.IsEncrypted():
		return "SOPS has encrypted its values"
	case slices.Contains([]string{"Endpoints", "EndpointSlice"}, o.GetKind()):
		return "its addresses may be those of the real application"
	case slices.Contains([]string{"DaemonSet", "CronJob", "ReplicationController"}, o.GetKind()):
		return "the sandbox starts no pod for its kind"
	case o.GetKind() == cluster.ModelAPI: // it is replaced
		return ""
	case o.GetKind() == cluster.MCPServer && o.Images() == nil && !slices.Contains([]string{"python-string", "kubernetes", "fastmcp-codemode"}, runtime):
		return "the sandbox does not have its runtime"
	}
	for _, container := range o.Images() {
		if err := d.sandbox(container); err != nil {
			return strings.Join(strings.Fields(redact.Text(err.Error())), " ") + "; an entry under images runs it another way"
		}
	}
	return ""
}

// A draft is a first scenario.
type draft struct {
	sandbox   Sandbox
	objects   manifest.Set
	manifests []string
	hasModels bool
	// skips and stubs have the reason for each.
	skips, stubs map[string]string
	// encrypted has the keys that SOPS has taken from each Secret, and made those that a controller would give it.
	encrypted, made map[string][]string
}

// Init gives a scenario for manifests that passes as it is, when it is saved as that file. It names that lock, unless that is "".
func Init(paths []string, file, lock string, linter manifest.Linter, sandbox Sandbox) (string, error) {
	d := draft{sandbox: sandbox, skips: map[string]string{}, stubs: map[string]string{}, encrypted: map[string][]string{}, made: map[string][]string{}}
	if err := d.read(paths, file, linter); err != nil {
		return "", err
	}
	var cases, unreachable strings.Builder
	for _, o := range d.objects.Objects {
		d.doWithout(o)
		switch {
		case o.GetKind() != cluster.Agent:
		case o.IsExposed() || o.Goal() != "":
			cases.WriteString(d.firstCase(o))
		default:
			fmt.Fprintf(&unreachable, "  # %s has no case: with expose: false it has no Service, so neither users nor peers reach it.\n", quoted(o.GetName()))
		}
	}
	var skips strings.Builder
	for _, key := range slices.Sorted(maps.Keys(d.skips)) {
		fmt.Fprintf(&skips, "  - %s # %s\n", quoted(key), d.skips[key])
	}
	if cases.Len() == 0 {
		return "", fmt.Errorf("%s has no Agent that a scenario could reach\n%s", strings.Join(paths, ", "), &skips)
	}

	absolute, _ := filepath.Abs(paths[0])
	var out strings.Builder
	fmt.Fprintf(&out, "%sversion: 1\nname: %s\nmanifests: [%s] # from this file's folder\n",
		schemaLine, quoted(strings.TrimSuffix(filepath.Base(absolute), filepath.Ext(absolute))), strings.Join(d.manifests, ", "))
	if lock != "" {
		fmt.Fprintf(&out, "lock: %s # what each agent can do; test --update renews it\n", quoted(lock))
	}
	if len(d.skips) > 0 {
		out.WriteString("skip:\n" + skips.String())
	}
	out.WriteString(d.secrets())
	if len(d.stubs) > 0 {
		out.WriteString("stubs:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(d.stubs)) {
		fmt.Fprintf(&out, "  %s: # %s\n    %s: {returns: its result}\n", quoted(name), d.stubs[name], quoted(strings.ReplaceAll(name, "-", "_")+"_tool"))
	}
	text := out.String() + "cases:\n" + cases.String() + unreachable.String()
	if s, err := format.Parse(file, []byte(text)); cmp.Or(err, s.Unresolved) != nil {
		return "", fmt.Errorf("no scenario can be made of %s:\n%w", strings.Join(paths, ", "), cmp.Or(err, s.Unresolved))
	}
	return text, nil
}

func (d *draft) read(paths []string, file string, linter manifest.Linter) error {
	var reader manifest.Reader
	folder, _ := filepath.Abs(filepath.Dir(file))
	for _, path := range paths {
		written, read := path, reader.Path
		if absolute, _ := filepath.Abs(path); !filepath.IsAbs(path) {
			written, _ = filepath.Rel(folder, absolute)
		}
		if written = quoted(written); manifest.IsChart(path) {
			written, read = "{chart: "+written+"}", func(path string) ([]manifest.Object, error) { return reader.Chart(manifest.Chart{Chart: path}) }
		}
		objects, err := read(path)
		objects = d.installed(objects)
		if err := cmp.Or(err, linter.Lint(slices.DeleteFunc(slices.Clone(objects), manifest.Object.IsEncrypted))); err != nil {
			return err
		}
		d.manifests = append(d.manifests, written)
		for _, o := range objects {
			switch why := d.obstacle(o); {
			case o.GetKind() == "Namespace":
			case why == "":
				d.objects.Put(o)
				d.hasModels = d.hasModels || o.GetKind() == cluster.ModelAPI
			case o.GetKind() == cluster.MCPServer:
				d.stubs[o.GetName()] = why
			default:
				d.skips[cluster.Key(o.GetKind(), cmp.Or(o.GetGenerateName(), o.GetName()))] = why
			}
		}
	}
	return nil
}

// doWithout notes what an object names and the manifests lack. A ModelAPI that is lacking beside others is a mistake.
func (d *draft) doWithout(o manifest.Object) {
	const lacking = "the manifests do not have it"
	note := func(reasons map[string]string, key, kind, name string) {
		if !d.objects.Find(kind, name).Exists() {
			reasons[key] = cmp.Or(reasons[key], lacking)
		}
	}
	for _, name := range o.Servers() {
		note(d.stubs, name, cluster.MCPServer, name)
	}
	for _, name := range o.Peers() {
		note(d.skips, cluster.Key(cluster.Agent, name), cluster.Agent, name)
	}
	for _, name := range o.Models() {
		if !d.hasModels {
			note(d.skips, cluster.Key(cluster.ModelAPI, name), cluster.ModelAPI, name)
		}
	}
}

func (d *draft) firstCase(agent manifest.Object) string {
	name, opening := quoted(agent.GetName()), "user: Hello."
	if !agent.IsExposed() {
		opening = "iteration: next"
	}
	model, expect := fmt.Sprintf("          %s:\n            - say: Hello to you.\n", name), ""
	for _, peer := range agent.Peers() {
		// One that names a peer may be waiting for this agent.
		if worker := d.objects.Find(cluster.Agent, peer); worker.Exists() && worker.Peers() == nil && worker.IsExposed() && agent.Field("spec", "config", "reasoningLoopMaxSteps") != int64(1) {
			model = fmt.Sprintf("          %s:\n            - delegate: {to: %[2]s, task: Greet the user.}\n            - say: \"{{result}}\"\n          %[2]s:\n            - say: Hello to you.\n", name, quoted(peer))
			expect = fmt.Sprintf("          steps:\n            - {agent: %s, delegate: %s}\n", name, quoted(peer))
			break
		}
	}
	// Kubernetes changes a dollar sign in a variable, and a custom agent has instructions of its own.
	if line, _, _ := strings.Cut(strings.TrimSpace(agent.Text("spec", "config", "instructions")), "\n"); line != "" && !strings.Contains(line, "$") && !agent.IsCustom() {
		expect += fmt.Sprintf("          prompts:\n            %s: {contains: %s}\n", name, quoted(strings.TrimSpace(line)))
	}
	return fmt.Sprintf("  - name: %s\n    turns:\n      - to: %s\n        %s\n        model:\n%s        expect:\n          answer: Hello to you.\n%s",
		quoted(agent.GetName()+" answers"), name, opening, model, expect)
}
