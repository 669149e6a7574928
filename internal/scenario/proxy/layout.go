// Package proxy deploys a copy of a scenario's objects, with a server of ours between every caller and what it calls.
package proxy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// Name is the proxy's own MCPServer.
const Name = "kaos-acceptance-model"

// HostPort is its Service.
const HostPort = "mcpserver-" + Name + ":8000"

const address = "http://" + HostPort

// A Layout is what is applied for a scenario.
type Layout struct {
	*format.Scenario
	Live bool
	Copy manifest.Set
	// Changes says what differs from the manifests.
	Changes []string
	// Images are the scenario's, with the outside APIs' addresses replaced.
	Images []format.Image
	// Unheard gives the reason for each agent whose model is not behind the proxy.
	Unheard map[string]string
	// Bypassed gives the reason for each MCPServer that a caller may reach past the proxy.
	Bypassed map[string]string

	// upstreams has, for each tap's path, the address behind it.
	upstreams map[string]string
}

// Lay works out the objects for a namespace. It makes no request.
func Lay(s *format.Scenario, namespace string, live bool) *Layout {
	l := &Layout{Scenario: s, Live: live, Unheard: map[string]string{}, Bypassed: map[string]string{}, upstreams: map[string]string{}}
	if s.Deployed() {
		return l
	}
	for _, o := range s.Objects.Objects {
		if _, stubbed := s.Stubs[o.GetName()]; o.IsEntrance() {
			l.note(o, "is not applied, since it would take the real application's traffic")
		} else if !stubbed || o.GetKind() != cluster.MCPServer {
			l.Copy.Put(l.harmless(o))
		}
	}
	l.addSecrets()
	l.serveAPIs()
	for _, o := range relocate.Move(l.objects(), namespace) {
		l.note(manifest.Object{Unstructured: o}, "has its addresses in the test's namespace")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Stubs)) {
		l.Copy.Put(pythonServer(name, s.Stubs[name], "stub", "entries"))
		l.note(l.Copy.Find(cluster.MCPServer, name), "is replaced by its stubs")
	}
	l.tapAll()
	if !live {
		l.script()
	}
	l.addProxy()
	return l
}

func (l *Layout) objects() (objects []*unstructured.Unstructured) {
	for _, o := range l.Copy.Objects {
		objects = append(objects, o.Unstructured)
	}
	return objects
}

func (l *Layout) note(o manifest.Object, change string) {
	l.Changes = append(l.Changes, o.Key()+" "+change)
}

// asNew drops what a cluster adds to an object, as in the output of kubectl get.
func asNew(o manifest.Object) manifest.Object {
	o.Unstructured = o.DeepCopy()
	delete(o.Object, "status")
	for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences", "finalizers"} {
		unstructured.RemoveNestedField(o.Object, "metadata", name)
	}
	return o
}

// harmless gives a copy that claims no address, port or database of the original's.
func (l *Layout) harmless(o manifest.Object) manifest.Object {
	o = asNew(o)
	spec, _ := o.Object["spec"].(fields)
	if o.GetKind() == cluster.MemoryStore && o.Text("spec", "storage", "type") == "external" { // a case forgets its users there
		spec["storage"] = fields{"type": "local"}
		delete(spec, "replicas")
		l.note(o, "keeps its data on a volume, and not in its database")
	}
	if o.GetKind() == cluster.Job && spec["ttlSecondsAfterFinished"] != nil { // its result and its log would go with it
		delete(spec, "ttlSecondsAfterFinished")
		l.note(o, "stays after it has finished")
	}
	if o.GetKind() != "Service" || spec == nil {
		return o
	}
	if spec["clusterIP"] != "None" {
		delete(spec, "clusterIP")
		delete(spec, "clusterIPs")
	}
	if spec["type"] == "LoadBalancer" || spec["type"] == "NodePort" || spec["externalIPs"] != nil {
		maps.DeleteFunc(spec, func(key string, _ any) bool { return !slices.Contains([]string{"selector", "ports"}, key) })
		ports, _ := spec["ports"].([]any)
		for _, port := range ports {
			typed, _ := port.(fields)
			delete(typed, "nodePort")
		}
		o.SetAnnotations(nil) // which may claim a name in DNS
		l.note(o, "can be reached only inside the cluster")
	}
	return o
}

// CheckSecrets refuses a variable that is not set, unless only a model that is scripted would use it.
func CheckSecrets(s *format.Scenario, live bool) (problems error) {
	for _, name := range slices.Sorted(maps.Keys(s.Secrets)) {
		needed := live || slices.ContainsFunc(s.Objects.Objects, func(o manifest.Object) bool {
			_, stubbed := s.Stubs[o.GetName()]
			return o.GetKind() != cluster.ModelAPI && (!stubbed || o.GetKind() != cluster.MCPServer) && strings.Contains(format.JSON(o.Field("spec")), format.JSON(name))
		})
		for key, secret := range s.Secrets[name] {
			if needed && secret.Text() == "" {
				problems = errors.Join(problems, fmt.Errorf("%s: the variable %s is not set; export it", s.Position("secrets", name, key), secret.Env))
			}
		}
	}
	return problems
}

func (l *Layout) addSecrets() {
	for _, name := range slices.Sorted(maps.Keys(l.Secrets)) {
		secret := l.Copy.Find("Secret", name)
		if !secret.Exists() {
			secret = newObject("v1", "Secret", name, fields{})
			l.Copy.Put(secret)
		}
		for key, value := range l.Secrets[name] {
			unstructured.RemoveNestedField(secret.Object, "data", key)
			_ = unstructured.SetNestedField(secret.Object, value.Text(), "stringData", key) // the API server refuses one that is no object
		}
	}
}

// script leaves no model or key that the run would need from outside.
func (l *Layout) script() {
	for _, o := range l.Copy.Objects {
		for _, name := range o.Models() {
			if !l.Copy.Find(cluster.ModelAPI, name).Exists() { // it is skipped
				l.Copy.Put(kaosObject(cluster.ModelAPI, name, fields{"proxyConfig": fields{"models": []any{"*"}}}))
			}
		}
	}
	for _, model := range l.Copy.All(cluster.ModelAPI) {
		var models []any
		for _, name := range append(model.Texts("spec", "proxyConfig", "models"), model.Text("spec", "hostedConfig", "model")) {
			if name != "" {
				models = append(models, name)
			}
		}
		model.Object["spec"] = fields{"mode": "Proxy", "proxyConfig": fields{
			"provider": "openai", "models": models, "apiBase": address + "/v1", "apiKey": fields{"value": "unchecked-by-the-stage"},
		}}
		l.note(model, "is replaced by the scripted model")
	}
}

func (l *Layout) addProxy() {
	goals, stubbed := fields{}, []string{}
	for _, agent := range l.Copy.All(cluster.Agent) {
		if goal := agent.Goal(); goal != "" {
			goals[agent.GetName()] = goal
		}
	}
	for _, path := range slices.Sorted(maps.Keys(l.upstreams)) {
		if _, is := l.Stubs[strings.Split(path, "/")[3]]; is && strings.HasPrefix(path, "/tool/") {
			stubbed = append(stubbed, path)
		}
	}
	config := fields{"live": l.Live, "upstreams": l.upstreams, "stubbed": stubbed, "goals": goals, "rules": rulesByAgent(&l.Objects)}
	proxy := proxyServer(config, routesOf(l.Scenario))
	l.Copy.Put(secretFor(proxy))
	l.Copy.Put(proxy)
	l.openPolicies()
}

// openPolicies lets the proxy through the user's NetworkPolicies, and changes them in no other way.
func (l *Layout) openPolicies() {
	ownPod := func() fields { return fields{"podSelector": fields{"matchLabels": fields{"mcpserver": Name}}} }
	for _, policy := range l.Copy.All("NetworkPolicy") {
		spec, _ := policy.Object["spec"].(fields)
		for direction, peers := range map[string]string{"ingress": "from", "egress": "to"} {
			if rules, _ := spec[direction].([]any); spec != nil && (direction == "ingress" || rules != nil || slices.Contains(policy.Texts("spec", "policyTypes"), "Egress")) {
				spec[direction] = append(rules, fields{peers: []any{ownPod()}})
			}
		}
		l.note(policy, "lets the suite's own pod through")
		own := ownPod()
		own["ingress"], own["egress"] = []any{fields{}}, []any{fields{}}
		l.Copy.Put(newObject("networking.k8s.io/v1", "NetworkPolicy", Name, fields{"spec": own}))
	}
}
