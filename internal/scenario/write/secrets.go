package write

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// installed gives the objects that a scenario would consider, and notes the Secrets whose values they do not hold.
func (d *draft) installed(objects []manifest.Object) (kept []manifest.Object) {
	for _, o := range objects {
		if o.IsNameless() || !o.IsInstalled() {
			continue
		}
		if keys := o.DropEncrypted(); keys != nil {
			d.encrypted[o.GetName()] = keys
		}
		names, keys := o.MadeSecrets()
		for _, name := range names {
			d.made[name] = keys
		}
		kept = append(kept, o)
	}
	return kept
}

// lackedKeys lists what a pod needs of a Secret, and the manifests do not hold.
func (d *draft) lackedKeys(use manifest.SecretUse) []string {
	inManifests := d.objects.Find("Secret", use.Name).Exists()
	switch {
	case inManifests && use.Key == "":
		return d.encrypted[use.Name]
	case inManifests && !slices.Contains(d.encrypted[use.Name], use.Key):
		return nil
	case use.Key != "":
		return []string{use.Key}
	case d.made[use.Name] != nil:
		return d.made[use.Name]
	}
	return []string{"PLACEHOLDER"} // only the real store knows its keys
}

// secrets writes a made-up value for each, or gives "".
func (d *draft) secrets() string {
	lacked := map[string][]string{}
	for _, o := range d.objects.Objects {
		if o.GetKind() == cluster.ModelAPI { // a scripted model needs no key
			continue
		}
		for _, use := range o.SecretUses() {
			if keys := d.lackedKeys(use); keys != nil {
				lacked[use.Name] = append(lacked[use.Name], keys...)
			}
		}
	}
	if len(lacked) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("secrets: # made up, since the manifests do not hold them; {env: NAME} takes a variable of your shell\n")
	for _, name := range slices.Sorted(maps.Keys(lacked)) {
		fmt.Fprintf(&out, "  %s:\n", quoted(name))
		for _, key := range slices.Compact(slices.Sorted(slices.Values(lacked[name]))) {
			fmt.Fprintf(&out, "    %s: {value: %s}\n", quoted(key), quoted("made-up-"+name+"-"+key))
		}
	}
	return out.String()
}
