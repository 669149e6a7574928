package job

import (
	_ "embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

//go:embed job.yaml
var template string

type (
	fields = map[string]any
	object = *unstructured.Unstructured
)

// policyRule lets a Job close a scenario in, and open the way for its check of that.
var policyRule = fields{
	"apiGroups": []any{"networking.k8s.io"},
	"resources": []any{"networkpolicies"},
	"verbs":     []any{"create", "patch", "delete"},
}

// places are a Job's namespaces. It has no right in any other.
type places struct {
	// own is the Job's. With E2E_NAMESPACE, it is that of the specs too.
	own, specs string
	scenarios  map[string]string
}

// lay gives each part of the run a namespace.
func (j *Job) lay(open func(part string) (string, error)) (at places, err error) {
	if at.own, err = open("0"); err != nil || j.Settings.Namespace != "" {
		return places{own: at.own, specs: at.own}, err
	}
	at.specs, err = open("1")
	at.scenarios = map[string]string{}
	for i := 0; err == nil && i < len(j.scenarios); i++ {
		at.scenarios[j.scenarios[i].File()], err = open(fmt.Sprint(2 + i))
	}
	return at, err
}

func nameOf(id string) string { return "kaos-acceptance-" + id }

// objects gives all that is applied, with the Job last.
func (j *Job) objects(id string, at places) ([]object, error) {
	input, err := j.packed(at)
	if err != nil {
		return nil, err
	}
	data, env := map[string][]byte{inputFile: input}, []fields{}
	maps.Copy(data, j.files)
	for _, variable := range slices.Sorted(maps.Keys(j.variables)) {
		data["env-"+variable] = j.variables[variable]
		env = append(env, fields{"name": variable, "valueFrom": fields{"secretKeyRef": fields{"name": nameOf(id), "key": "env-" + variable}}})
	}
	role, _ := cluster.Decode(manifests.MustRead("rbac/role.yaml")) // embedded
	rules := role[1].Object["rules"].([]any)
	filled := strings.NewReplacer("NAME", nameOf(id), "OWN", at.own, "IMAGE", format.JSON(j.Image), "ENV", format.JSON(env), "DATA", format.JSON(data))
	all, err := cluster.Decode([]byte(filled.Replace(template)))
	if err != nil {
		return nil, err
	}
	byKind := map[string]object{}
	for _, o := range all {
		byKind[o.GetKind()] = o
	}
	objects := []object{byKind["ServiceAccount"], byKind["Secret"]}
	grant := func(namespace string, rules []any) {
		role, binding := byKind["Role"].DeepCopy(), byKind["RoleBinding"].DeepCopy()
		role.SetNamespace(namespace)
		binding.SetNamespace(namespace)
		role.Object["rules"], objects = rules, append(objects, role, binding)
	}
	if j.Settings.Namespace == "" {
		objects = append(objects, byKind["ClusterRole"], byKind["ClusterRoleBinding"])
	}
	if len(j.scenarios) > 0 && j.Settings.Isolation != settings.NoIsolation {
		rules = append(rules, policyRule)
	}
	if len(j.scenarios) > 0 && j.scenarios[0].Deployed() {
		grant(at.specs, byKind["Role"].Object["rules"].([]any))
	} else {
		grant(at.specs, rules)
	}
	for _, s := range j.scenarios {
		if !s.Deployed() {
			grant(at.scenarios[s.File()], slices.Concat(rules, rulesFor(s), outageRules(s)))
		}
	}
	objects = append(objects, byKind["Job"])
	for _, o := range objects {
		j.patches.Apply(o.Object)
	}
	return objects, nil
}

// rulesFor lets a Job apply a scenario's own kinds.
func rulesFor(s *format.Scenario) (rules []any) {
	seen := map[string]bool{}
	for _, o := range proxy.Lay(s, "any", false).Copy.Objects {
		resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
		verbs, more := []any{"get", "create", "patch", "delete"}, []any{}
		if resource.Group == "rbac.authorization.k8s.io" {
			more = []any{fields{"apiGroups": []any{resource.Group}, "resources": []any{"roles", "clusterroles"}, "verbs": []any{"bind", "escalate"}}}
		}
		if !seen[resource.String()] && !(cluster.Ref{Kind: o.GetKind()}).IsWorkload() {
			rules, seen[resource.String()] = slices.Concat(rules, more, []any{fields{"apiGroups": []any{resource.Group}, "resources": []any{resource.Resource}, "verbs": verbs}}), true
		}
	}
	return rules
}

// Print writes the objects for someone else to apply. It asks no cluster.
func (j *Job) Print(out io.Writer) error {
	if err := j.checkPrintable(); err != nil {
		return run.BadInput(err)
	}
	id, planned := cluster.NewRunID(), []object{}
	at, _ := j.lay(func(part string) (string, error) {
		if j.Settings.Namespace != "" {
			return j.Settings.Namespace, nil
		}
		namespace := &unstructured.Unstructured{Object: fields{"apiVersion": "v1", "kind": "Namespace"}}
		namespace.SetName(nameOf(id) + "-" + part)
		j.patches.Apply(namespace.Object)
		planned = append(planned, namespace)
		return namespace.GetName(), nil
	})
	objects, err := j.objects(id, at)
	if err != nil {
		return err
	}
	for _, o := range slices.Concat(planned, objects) {
		text, _ := yaml.Marshal(o) // it was read as YAML
		fmt.Fprintf(out, "---\n%s", text)
	}
	return nil
}
