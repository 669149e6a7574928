package manifest

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
)

// ciphertext is a whole value as SOPS leaves it. A text that only has one inside may be a file that the pod decrypts itself.
var ciphertext = regexp.MustCompile(`^ENC\[AES256_GCM,data:[^,]*,iv:[^,]+,tag:[^,]+,type:\w+\]\s*$`)

func isEncrypted(value any) bool {
	switch typed := value.(type) {
	case string:
		return ciphertext.MatchString(typed)
	case []any:
		return slices.ContainsFunc(typed, isEncrypted)
	case fields:
		return slices.ContainsFunc(slices.Collect(maps.Values(typed)), isEncrypted)
	}
	return false
}

// IsEncrypted is true for an object with a value that SOPS has encrypted.
func (o Object) IsEncrypted() bool { return isEncrypted(o.Object) }

// IsNameless is true for an object whose kind or name SOPS has encrypted too.
func (o Object) IsNameless() bool { return isEncrypted(o.GetKind()) || isEncrypted(o.GetName()) }

// HasOnlyData is true for an object with the fields of a Secret or a ConfigMap, whose names SOPS leaves readable.
func (o Object) HasOnlyData() bool {
	return o.Field("spec") == nil && (o.Field("data") != nil || o.Field("stringData") != nil)
}

// DropEncrypted removes SOPS's own notes from an object, and its ciphertexts from a Secret. It names the keys that the Secret has lost.
func (o Object) DropEncrypted() (keys []string) {
	if o.GetKind() != "SopsSecret" { // whose controller needs them
		delete(o.Object, "sops")
	}
	if o.GetKind() != "Secret" {
		return nil
	}
	for _, field := range []string{"data", "stringData"} {
		values, _ := o.Object[field].(fields)
		for key, value := range values {
			text, _ := value.(string)
			decoded, _ := base64.StdEncoding.DecodeString(text) // as a generator or a chart leaves an encrypted file's value
			if isEncrypted(text) || field == "data" && isEncrypted(string(decoded)) {
				delete(values, key)
				keys = append(keys, key)
			}
		}
	}
	if isEncrypted(o.Object["type"]) {
		delete(o.Object, "type")
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
