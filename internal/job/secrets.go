package job

import (
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// withoutSkippedSecrets packs a scenario with only the names of the Secrets that it skips. It names the others.
func withoutSkippedSecrets(s *format.Scenario) (packed format.Packed, secrets []string, err error) {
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
			} else if o.GetKind() == "Secret" {
				secrets = append(secrets, o.GetName())
			}
		}
		text, err := list.MarshalJSON()
		if err != nil {
			return packed, nil, err
		}
		packed.Objects = append(packed.Objects, json.RawMessage(text))
	}
	return packed, secrets, nil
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
	for _, s := range j.scenarios {
		for _, name := range j.secrets[s.File()] {
			problems = errors.Join(problems, fmt.Errorf("%s: --print would show the Secret %q of its manifests; run the Job from here, "+
				"or add skip: [Secret/%[2]s] and give made-up values under secrets", s.File(), name))
		}
	}
	return problems
}
