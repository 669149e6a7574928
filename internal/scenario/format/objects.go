package format

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// Skips is true for a Kind/name that the scenario leaves out.
func (s *Scenario) Skips(key string) bool {
	return slices.ContainsFunc(s.Skip, func(skip string) bool { return strings.EqualFold(skip, key) })
}

func (c *check) readManifests() error {
	var reader manifest.Reader
	defer func() { c.Read = append(c.Read, reader.Read...) }()
	c.lost = map[string]lostSecret{}
	var declared, charted []string
	namespaces, skipped, keys := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, skip := range c.Skip {
		skipped[strings.ToLower(skip)] = true
	}
	for i, entry := range c.Manifests {
		var objects []manifest.Object
		var err error
		if i < len(c.Packed.Objects) {
			objects, err = manifest.Unpack(entry.Path+entry.Chart.Chart, c.Packed.Objects[i])
		} else {
			objects, err = c.read(&reader, entry, slices.Sorted(maps.Keys(namespaces)))
			c.Packed.Objects = append(c.Packed.Objects, json.RawMessage(JSON(map[string]any{"apiVersion": "v1", "kind": "List", "items": objects})))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.Position("manifests", i), err)
		}
		if entry.Chart.Chart != "" || manifest.IsChart(c.Path(entry.Path)) {
			charted = append(charted, cmp.Or(entry.Namespace, relocate.Unnamed))
		}
		for _, o := range objects {
			if o.IsEntrance() {
				c.entrances = append(c.entrances, o)
			}
			key, generated := o.Key(), cluster.Key(o.GetKind(), o.GetGenerateName())
			keys[key], keys[generated] = true, true
			switch {
			case o.GetKind() == "Namespace":
				declared = append(declared, o.GetName())
			case skipped[strings.ToLower(key)] || skipped[strings.ToLower(generated)]:
				c.loseSecretsOf(o)
			case c.admits(o, path{"manifests", i}):
				c.dropEncrypted(o, path{"manifests", i})
				cluster.RegisterSecrets(o.Unstructured) // before anything is applied, and for a run that finds them applied
				c.Objects.Put(o)
				if o.GetNamespace() != "" {
					namespaces[o.GetNamespace()] = true
				}
			}
		}
	}
	all := slices.Sorted(maps.Keys(namespaces))
	if len(all) > 1 {
		c.refuse(path{"manifests"}, "the manifests are in the namespaces %s, and a scenario has one; skip the objects of the others, or write a scenario for each",
			strings.Join(all, ", "))
	}
	for _, o := range c.Objects.Objects {
		o.SetNamespace(slices.Concat(all, declared, charted, []string{""})[0])
	}
	c.resolve(keys)
	c.secretUses()
	known := map[string]bool{}
	for key := range keys {
		known[strings.ToLower(key)] = true
	}
	for i, skip := range c.Skip {
		if key := strings.ToLower(skip); !strings.HasPrefix(key, "namespace/") && !known[key] && len(c.problems) < mistakes.Most {
			c.refuse(path{"skip", i}, "the manifests have no %s%s", skip, mistakes.Nearest(skip, slices.Sorted(maps.Keys(keys))))
		}
	}
	return nil
}

// admits is true for an object that the copy has. Any other is refused, or listed among the changes.
func (c *check) admits(o manifest.Object, at path) bool {
	twin := c.Objects.Find(o.GetKind(), o.GetName())
	isTwice := twin.Exists() && (twin.GetNamespace() == o.GetNamespace() || twin.GetNamespace() == "" || o.GetNamespace() == "")
	switch {
	case o.IsNameless() && o.HasOnlyData():
		c.LeftOut = append(c.LeftOut, o.Position()+" is not applied, since SOPS has encrypted its name too")
	case o.IsNameless():
		c.refuse(at, "SOPS has encrypted the whole object at %s, and the suite decrypts nothing; list a copy with made-up values in its place", o.Position())
	case !o.IsInstalled():
		c.change(o, "is not applied, since a first installation runs no %s hook", o.Hook())
	case o.PushesSecrets():
		c.change(o, "is not applied, since it would write to the real application's store")
	case c.isReplacedBySecrets(o):
		c.change(o, "is not applied, since the scenario gives its Secret")
	case o.IsClusterScoped():
		c.refuse(at, "%s is cluster-scoped, and a scenario keeps to its own namespace; add skip: [%[1]s]", o.Key())
	case isTwice && (twin.Hook() == "") != (o.Hook() == ""): // a chart's hooks run before its own objects are there, so they bring copies
		c.change(o, "is applied once, and not as a hook too")
		return o.Hook() == ""
	case isTwice:
		c.refuse(at, "%s is defined twice: at %s, and at %s", o.Key(), twin.Position(), o.Position())
	default:
		return true
	}
	return false
}

func (c *check) read(reader *manifest.Reader, entry Manifest, namespaces []string) ([]manifest.Object, error) {
	written := entry.Path + entry.Chart.Chart
	if _, err := os.Stat(c.Path(written)); err != nil {
		here, _ := filepath.Abs(written)
		folder, _ := filepath.Abs(c.Path("."))
		if _, err := os.Stat(here); err == nil {
			fromFile, _ := filepath.Rel(folder, here)
			return nil, fmt.Errorf("there is no %s, since a path starts at the scenario's own folder; write %s", c.Path(written), fromFile)
		}
	}
	if entry.Path != "" && !manifest.IsChart(c.Path(written)) {
		return reader.Path(c.Path(written))
	}
	chart := entry.Chart
	chart.Chart, chart.Values = c.Path(written), nil
	if chart.Namespace == "" && len(namespaces) > 0 {
		chart.Namespace = namespaces[0]
	}
	for _, values := range entry.Values {
		chart.Values = append(chart.Values, c.Path(values))
	}
	return reader.Chart(chart)
}

// resolve checks the objects' references to each other. It adds those that a skip may name to keys.
func (c *check) resolve(keys map[string]bool) {
	var unresolved []error
	for _, o := range c.Objects.Objects {
		lacked := func(kind string, names ...string) []string {
			return slices.DeleteFunc(names, func(name string) bool { return name == "" || c.Objects.Find(kind, name).Exists() })
		}
		needs := func(kind, without string, names []string, at ...any) {
			for _, name := range lacked(kind, names...) {
				key := cluster.Key(kind, name)
				if keys[key] = true; len(unresolved) < mistakes.Most && !c.Skips(key) {
					unresolved = append(unresolved, fmt.Errorf("%s: %s names the %s %q, which the manifests lack%s\nAdd its manifest, or skip: [%s] to test %s",
						o.Position(at...), o.Key(), kind, name, mistakes.Among(name, c.Objects.Names(kind)), key, without))
				}
			}
		}
		switch o.GetKind() {
		case cluster.MemoryStore:
			needs(cluster.ModelAPI, "with scripted models alone", o.Models(), "spec", "models")
		case cluster.Agent:
			needs(cluster.ModelAPI, "with scripted models alone", o.Models(), "spec", "modelAPI")
			needs(cluster.Agent, "without that peer", o.Peers(), "spec", "agentNetwork", "access")
			for _, server := range lacked(cluster.MCPServer, o.Servers()...) {
				if _, stubbed := c.Stubs[server]; !stubbed {
					c.refuse(path{"manifests"}, "the Agent %s uses the MCPServer %q, which the manifests lack%s\nAdd its manifest, or stubs: {%[2]s: {}}",
						o.GetName(), server, c.among(server, func() []string { return c.Objects.Names(cluster.MCPServer) }))
				}
			}
			for _, store := range lacked(cluster.MemoryStore, o.Store()) {
				c.refuse(path{"manifests"}, "the Agent %s uses the MemoryStore %q, which the manifests lack; add its manifest", o.GetName(), store)
			}
		}
	}
	c.Unresolved = errors.Join(unresolved...)
}
