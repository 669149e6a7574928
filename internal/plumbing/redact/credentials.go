package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// bareScheme is what is left of "Bearer $(TOKEN)" where the token comes from a Secret.
var bareScheme = regexp.MustCompile(`^(?i:bearer|basic|token|apikey)( +\$\(\w+\))?$`)

// A Credential is the place of one that is written out.
type Credential struct {
	// Object is a kind and a name, and Name that of a variable, a flag or a field.
	Object, Name string
}

// Credentials gives the places, outside Secrets, of what AddObjects would register. It registers nothing.
func Credentials(objects ...map[string]any) (found []Credential) {
	configs := configMapsAmong(objects)
	for _, o := range objects {
		key := textAt(o, "kind") + "/" + textAt(o, "metadata", "name")
		configs.walk(o, func(name, value string, whole bool) {
			if hasWrittenOut(value, whole) {
				found = append(found, Credential{key, name})
			}
		})
	}
	slices.SortFunc(found, func(a, b Credential) int { return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Name, b.Name)) })
	return slices.Compact(found)
}

// HoldsCredential is Credentials for one environment variable.
func HoldsCredential(name, value string) (holds bool) {
	visitor(func(_, value string, whole bool) { holds = hasWrittenOut(value, whole) }).variable(name, value)
	return holds
}

func hasWrittenOut(value string, whole bool) bool {
	if whole {
		return isWrittenOut(value)
	}
	return slices.ContainsFunc(credentialsIn(value), isWrittenOut)
}

func isWrittenOut(secret string) bool {
	secret = strings.TrimSpace(secret)
	return !trivial.MatchString(secret) && !reference.MatchString(secret) && !bareScheme.MatchString(secret)
}
