package node

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func TestExpansionFollowsKubernetes(t *testing.T) {
	env := map[string]string{"A": "1", "B": "$(A)"}
	for text, want := range map[string]string{
		"$(A)-$(A)": "1-1", "$(B)": "$(A)", "$(UNSET)": "$(UNSET)", "$$(A)": "$(A)", "$$$(A)": "$1", "$A $(A": "$A $(A", "$": "$",
	} {
		NewWithT(t).Expect(expand(text, env)).To(Equal(want), text)
	}
}

func TestDoubledDollarsProtectAnyText(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`[$()A ]{0,12}`).Draw(r, "text")
		NewWithT(r).Expect(expand(strings.ReplaceAll(text, "$", "$$"), map[string]string{"A": "1"})).To(Equal(text))
	})
}

func TestOnlyPathsUnderAMountAreRewritten(t *testing.T) {
	mounted := mounts{"/etc/app": "/local/outer", "/etc/app/keys": "/local/inner"}
	for word, want := range map[string]string{
		"/etc/app": "/local/outer", "/etc/app/keys/a": "/local/inner/a", "--config=/etc/app/c": "--config=/local/outer/c",
		"/etc/apple": "/etc/apple", "see /etc/app": "see /etc/app", "x=/etc/app": "x=/etc/app",
	} {
		NewWithT(t).Expect(mounted.localPath(word)).To(Equal(want))
	}
}
