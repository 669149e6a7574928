package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// withoutSkippedSecrets packs a scenario with only the names of the Secrets that it skips. It also gives the other objects.
func withoutSkippedSecrets(s *format.Scenario) (packed format.Packed, objects []fields, err error) {
	packed = s.Packed
	packed.Objects = nil
	for _, text := range s.Packed.Objects {
		var list unstructured.UnstructuredList
		if err := list.UnmarshalJSON(text); err != nil {
			return packed, nil, err
		}
		for i, o := range list.Items {
			if o.GetKind() == "Secret" && s.Skips(cluster.Key("Secret", o.GetName())) {
				metadata := fields{"name": o.GetName(), "namespace": o.GetNamespace()}
				list.Items[i].Object = fields{"apiVersion": o.GetAPIVersion(), "kind": o.GetKind(), "metadata": metadata}
			} else {
				objects = append(objects, o.Object)
			}
		}
		text, err := list.MarshalJSON()
		if err != nil {
			return packed, nil, err
		}
		packed.Objects = append(packed.Objects, json.RawMessage(text))
	}
	return packed, objects, nil
}

// checkPrintable names each secret that the Job's input holds. Packing it hides nothing.
func (j *Job) checkPrintable() (problems error) {
	if len(j.variables) > 0 || j.files["token"] != nil {
		problems = errors.New("--print would show the gateway's token, or a secret of your shell; unset it, or run the Job from here")
	}
	for _, address := range []string{j.Settings.Gateway.URL, j.Settings.JudgeURL} {
		if shown := redact.Text(address); shown != address {
			problems = errors.Join(problems, fmt.Errorf("--print would show the credential in %s; leave it out, or run the Job from here", shown))
		}
	}
	for _, entry := range j.patches {
		for _, found := range redact.Credentials(entry.Patch) {
			problems = errors.Join(problems, fmt.Errorf("E2E_OVERLAY: --print would show the credential in %s; "+
				"run the Job from here, or take it from a Secret", found.Name))
		}
	}
	for _, s := range j.scenarios {
		problems = errors.Join(problems, checkScenario(s, j.sentObjects[s.File()]))
	}
	return problems
}

// checkScenario is checkPrintable for one scenario, with the objects of its manifests.
func checkScenario(s *format.Scenario, objects []fields) (problems error) {
	refuse := func(what, fix string) {
		problems = errors.Join(problems, fmt.Errorf("%s: --print would show %s; run the Job from here, or %s", s.File(), what, fix))
	}
	var others []fields
	for _, o := range objects {
		if secret := (unstructured.Unstructured{Object: o}); secret.GetKind() == "Secret" {
			name := secret.GetName()
			refuse(fmt.Sprintf("the Secret %q of its manifests", name), fmt.Sprintf("add skip: [Secret/%s] and give made-up values under secrets", name))
		} else {
			others = append(others, o)
		}
	}
	for _, found := range redact.Credentials(others...) {
		refuse(fmt.Sprintf("the credential in %s of %s", found.Name, found.Object), "take it from a Secret, with a made-up value under secrets")
	}
	for _, image := range s.Images {
		for _, name := range slices.Sorted(maps.Keys(image.Env)) {
			if redact.HoldsCredential(name, image.Env[name]) {
				refuse(fmt.Sprintf("the credential in %s of the image %s", name, image.Match), "leave it out")
			}
		}
	}
	return problems
}
