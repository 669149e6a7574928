package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// A lostSecret is one that the real application gets from SOPS or a controller, and its copy does not.
type lostSecret struct {
	// why completes a sentence about it.
	why string
	// keys are the encrypted ones of a Secret that the manifests have.
	keys []string
}

func (c *check) isStubbed(o manifest.Object) bool {
	_, stubbed := c.Stubs[o.GetName()]
	return stubbed && o.GetKind() == cluster.MCPServer
}

func (c *check) change(o manifest.Object, format string, args ...any) {
	c.LeftOut = append(c.LeftOut, o.Key()+" "+fmt.Sprintf(format, args...))
}

// isReplacedBySecrets is true for an object such as an ExternalSecret, if the scenario gives all that its controller would make.
func (c *check) isReplacedBySecrets(o manifest.Object) bool {
	names, _ := o.MadeSecrets()
	return names != nil && !slices.ContainsFunc(names, func(name string) bool { return c.Secrets[name] == nil })
}

// loseSecretsOf notes the Secrets that would have been made of a skipped object.
func (c *check) loseSecretsOf(o manifest.Object) {
	names, _ := o.MadeSecrets()
	for _, name := range names {
		if _, noted := c.lost[name]; !noted {
			c.lost[name] = lostSecret{why: "only the skipped " + o.Key() + " makes"}
		}
	}
}

// dropEncrypted keeps what SOPS has encrypted from the pods. Nothing is decrypted, since those are the real application's values.
func (c *check) dropEncrypted(o manifest.Object, at path) {
	keys := o.DropEncrypted()
	if keys != nil {
		c.lost[o.GetName()] = lostSecret{why: "SOPS has encrypted", keys: keys}
		c.change(o, "loses the values that SOPS has encrypted: %s", strings.Join(keys, ", "))
	}
	if slices.ContainsFunc(keys, func(key string) bool { return !c.gives(manifest.SecretUse{Name: o.GetName(), Key: key}) }) {
		delete(o.Object, "type") // which may demand that key
	}
	if o.IsEncrypted() && o.IsBuiltInOrKAOS() && !c.isStubbed(o) {
		c.refuse(at, "%s has values that SOPS has encrypted, and the suite decrypts nothing; add skip: [%[1]s], or list a copy with made-up values", o.Key())
	}
}

func (c *check) gives(use manifest.SecretUse) bool {
	_, hasKey := c.Secrets[use.Name][use.Key]
	return hasKey || use.Key == "" && c.Secrets[use.Name] != nil
}

// lacks gives the reason why a pod will not find a Secret or its key, or "". It is not certain where the target may yet supply it.
func (c *check) lacks(use manifest.SecretUse, made map[string]string) (why string, certain bool) {
	lost, isLost := c.lost[use.Name]
	inManifests := c.Objects.Find("Secret", use.Name).Exists()
	switch {
	case c.gives(use):
		return "", false
	case lost.keys != nil && (use.Key == "" || slices.Contains(lost.keys, use.Key)):
		return lost.why, true
	case inManifests:
		return "", false
	case made[use.Name] != "":
		return "only the controller of " + made[use.Name] + " makes", false
	case isLost:
		return lost.why, true
	case c.Secrets[use.Name] != nil:
		return "the scenario does not give", true
	}
	return "the manifests lack", false
}

// secretUses names each Secret that a pod would wait for in vain.
func (c *check) secretUses() {
	made := map[string]string{}
	for _, o := range c.Objects.Objects {
		names, _ := o.MadeSecrets()
		for _, name := range names {
			made[name] = o.Key()
		}
	}
	for _, o := range c.Objects.Objects {
		if c.isStubbed(o) {
			continue
		}
		for _, use := range slices.Compact(o.SecretUses()) {
			why, certain := c.lacks(use, made)
			what, key := fmt.Sprintf("the Secret %q", use.Name), "KEY"
			if use.Key != "" {
				what, key = fmt.Sprintf("the key %q of %s", use.Key, what), use.Key
			}
			problem := fmt.Sprintf("%s needs %s, which %s; add secrets: {%s: {%s: {value: TEXT}}}", o.Key(), what, why, use.Name, key)
			switch {
			case why == "":
			case o.GetKind() == cluster.ModelAPI: // a scripted run replaces it
				c.Remarks = append(c.Remarks, fmt.Sprintf("%s: %s takes its key from the Secret %q, which %s; for --live, give it under secrets",
					o.Position(), o.Key(), use.Name, why))
			case certain:
				c.refuse(path{"manifests"}, "%s", problem)
			default:
				c.Remarks = append(c.Remarks, o.Position()+": "+problem)
			}
		}
	}
}
