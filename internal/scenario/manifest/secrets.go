package manifest

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// secretNames has, for the kinds from which a controller makes Secrets, the fields that name those. Without one, a Secret has its maker's name.
var secretNames = map[string][]string{
	"AzureKeyVaultSecret": {"spec.output.secret.name"},
	"BitwardenSecret":     {"spec.secretName"},
	"Certificate":         {"spec.secretName"},
	"DopplerSecret":       {"spec.managedSecret.name"},
	"ExternalSecret":      {"spec.target.name"},
	"HCPVaultSecretsApp":  {"spec.destination.name"},
	"InfisicalSecret":     {"spec.managedSecretReference.secretName", "spec.managedKubeSecretReferences.secretName"},
	"OnePasswordItem":     nil,
	"SealedSecret":        nil,
	"SecretProviderClass": {"spec.secretObjects.secretName"},
	"SopsSecret":          {"spec.secretTemplates.name"},
	"VaultDynamicSecret":  {"spec.destination.name"},
	"VaultPKISecret":      {"spec.destination.name"},
	"VaultStaticSecret":   {"spec.destination.name"},

	"ClusterExternalSecret": {"spec.externalSecretSpec.target.name", "spec.externalSecretName"},
}

// secretKeys has the fields in which those kinds list a Secret's keys.
var secretKeys = []string{"spec.data.secretKey", "spec.target.template.data", "spec.encryptedData", "spec.secretObjects.data.key"}

// namesAt gives the text at a path, or the keys of the map there. A path leads through each item of a list.
func namesAt(value any, path string) (names []string) {
	switch typed := value.(type) {
	case string:
		if path == "" && typed != "" {
			return []string{typed}
		}
	case []any:
		for _, item := range typed {
			names = append(names, namesAt(item, path)...)
		}
	case fields:
		if path == "" {
			return slices.Sorted(maps.Keys(typed))
		}
		first, rest, _ := strings.Cut(path, ".")
		return namesAt(typed[first], rest)
	}
	return names
}

// IsBuiltInOrKAOS is false for an object whose kind needs another CRD than KAOS's.
func (o Object) IsBuiltInOrKAOS() bool {
	return o.GroupVersionKind().Group == kinds.Group || scheme.Scheme.Recognizes(o.GroupVersionKind())
}

// PushesSecrets is true for an object whose controller copies Secrets into a store outside.
func (o Object) PushesSecrets() bool { return o.GetKind() == "PushSecret" }

// MadeSecrets names the Secrets that a controller would make of an object, and their keys as far as it tells them.
func (o Object) MadeSecrets() (names, keys []string) {
	paths, known := secretNames[o.GetKind()]
	if o.IsBuiltInOrKAOS() || o.PushesSecrets() || !known && !strings.HasSuffix(o.GetKind(), "Secret") {
		return nil, nil
	}
	for _, path := range paths {
		names = append(names, namesAt(o.Object, path)...)
	}
	for _, path := range secretKeys {
		keys = append(keys, namesAt(o.Object, path)...)
	}
	if names == nil && o.GetKind() != "SecretProviderClass" { // which may serve a volume alone
		names = []string{o.GetName()}
	}
	return names, keys
}

// A SecretUse is a Secret without which a pod does not start. Key is "" if the pod takes whichever keys there are.
type SecretUse struct{ Name, Key string }

// SecretUses lists those of an object's pods, in a stable order.
func (o Object) SecretUses() []SecretUse {
	startsNoPod := o.GetKind() == "CronJob" || o.Field("spec", "replicas") == int64(0) || o.Field("spec", "suspend") == true
	if startsNoPod || !o.IsBuiltInOrKAOS() || o.GetKind() == cluster.MemoryStore { // whose copy has no database
		return nil
	}
	return usesIn("spec", o.Field("spec"))
}

func usesIn(field string, value any) (uses []SecretUse) {
	if items, is := value.([]any); is {
		for _, item := range items {
			uses = append(uses, usesIn(field, item)...)
		}
		return uses
	}
	object, _ := value.(fields)
	if !slices.Contains([]string{"secretKeyRef", "secretRef", "secret"}, field) {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			uses = append(uses, usesIn(key, object[key])...)
		}
		return uses
	}
	names := slices.Concat(namesAt(object, "name"), namesAt(object, "secretName"))
	if len(names) == 0 || object["optional"] == true {
		return nil
	}
	for _, key := range slices.Concat(namesAt(object, "key"), namesAt(object, "items.key")) {
		uses = append(uses, SecretUse{names[0], key})
	}
	if uses == nil {
		return []SecretUse{{Name: names[0]}}
	}
	return uses
}
