package format

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// Fresh says what is new before a case. It is written as true, or as a list.
type Fresh struct {
	// Servers is true for new pods of all the MCPServers.
	Servers bool
	// Workloads get new pods and empty volumes.
	Workloads []string
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (f *Fresh) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode(&f.Workloads)
	}
	return node.Decode(&f.Servers)
}

// Outage gives the key of a turn that stops, starts or restarts a workload, and that workload. Any other turn has "".
func (t Turn) Outage() (verb, workload string) {
	switch {
	case t.Stop != "":
		return "stop", t.Stop
	case t.Start != "":
		return "start", t.Start
	case t.Restart != "":
		return "restart", t.Restart
	}
	return "", ""
}

// IsOutage is true for a turn that stops, starts or restarts a workload.
func (t Turn) IsOutage() bool { return t.Stop+t.Start+t.Restart != "" }

// HasOutages is true if some case stops a workload, or has a fresh one.
func (s *Scenario) HasOutages() bool {
	return slices.ContainsFunc(s.Cases, func(c Case) bool { return c.Fresh.Workloads != nil || slices.ContainsFunc(c.Turns, Turn.IsOutage) })
}

// Workloads lists the scenario's, as Kind/name.
func (s *Scenario) Workloads() (keys []string) {
	for _, o := range s.Objects.Objects {
		if o.IsWorkload() {
			keys = append(keys, o.Key())
		}
	}
	for name := range s.Stubs {
		keys = append(keys, cluster.Key(cluster.MCPServer, name))
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// Workload gives the key of the one that is written so in any letter case, or "".
func (s *Scenario) Workload(written string) string {
	for _, key := range s.Workloads() {
		if strings.EqualFold(key, written) {
			return key
		}
	}
	return ""
}

// Renewed lists the keys of a case's fresh workloads, with the Jobs that have filled them.
func (s *Scenario) Renewed(fresh Fresh) (keys []string) {
	for _, written := range fresh.Workloads {
		key := s.Workload(written)
		keys = append(keys, key)
		if o := s.object(key); o.Exists() {
			keys = append(keys, s.Objects.JobsFor(o)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func (s *Scenario) object(key string) manifest.Object {
	kind, name, _ := strings.Cut(key, "/")
	return s.Objects.Find(kind, name)
}

// workload refuses what is none of the scenario's, and gives "" for that.
func (c *check) workload(written string, at path) string {
	key := c.Workload(written)
	if c.Deployed() {
		c.refuse(at, "this would stop pods that are not the suite's, so it needs manifests")
	} else if key == "" {
		c.refuse(at, "the manifests have no workload %q%s", written, c.among(written, c.Workloads))
	}
	return key
}

func (c *check) fresh(fresh Fresh, at path) {
	if fresh.Servers && c.Deployed() {
		c.refuse(at, "fresh would restart pods that are not the suite's, so it needs manifests")
	}
	renewed := c.Renewed(fresh)
	for k, written := range fresh.Workloads {
		here := slices.Concat(at, path{k})
		if o := c.object(c.workload(written, here)); o.Exists() {
			c.claims(o, renewed, here)
		}
	}
}

// claims refuses a workload whose volumes could not be emptied.
func (c *check) claims(o manifest.Object, renewed []string, at path) {
	for _, name := range o.Claims() {
		if claim := c.Objects.Find("PersistentVolumeClaim", name); claim.Exists() && claim.Text("spec", "volumeName") != "" {
			c.refuse(at, "%s is bound to a volume that is not the suite's, so fresh cannot empty it; use restart", claim.Key())
		}
		for _, other := range c.Objects.Objects {
			if other.IsWorkload() && slices.Contains(other.Claims(), name) && !slices.Contains(renewed, other.Key()) {
				c.refuse(at, "%s shares the claim %s with %s; list that under fresh too", o.Key(), name, other.Key())
			}
		}
	}
}

// outage checks a turn against what the case has stopped so far.
func (t turnCheck) outage() {
	stopped := t.soFar.stopped
	verb, written := t.Outage()
	if verb == "" {
		key := cluster.Key(cluster.Agent, t.To)
		if t.Call != nil {
			key = cluster.Key(cluster.MCPServer, t.Call.Server)
		}
		t.refuseIf(stopped[key], key+" is stopped here, so nothing would answer; start it first")
		return
	}
	for pair := range slices.Chunk(t.node.Content, 2) {
		key := pair[0].Value
		t.refuseIf(key != verb && key != "timeout", verb+" is a turn of its own; give "+key+" to another", key)
	}
	key := t.workload(written, slices.Concat(t.at, path{verb}))
	switch kind, _, _ := strings.Cut(key, "/"); {
	case key == "":
	case kind == cluster.Job && verb != "restart":
		t.refusef(path{verb}, "a Job has ended before the first case; restart runs it again")
	case kind == cluster.ModelAPI && cmp.Or(t.soFar.only, Scripted) == Scripted:
		t.refusef(path{verb}, "a scripted model is behind no ModelAPI; use a reply with fail, or give the case only: live")
	case verb == "start" && !stopped[key]:
		t.refusef(path{verb}, "%s is running here; stop it first, or use restart", key)
	case verb != "start" && stopped[key]:
		t.refusef(path{verb}, "%s is stopped here; start it first", key)
	}
	stopped[key] = verb == "stop"
}
