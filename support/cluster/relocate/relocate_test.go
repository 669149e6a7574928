package relocate

import (
	"encoding/base64"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

// moved gives a text after a Secret that has it is moved from prod to copy.
func moved(text string) string {
	secret := &unstructured.Unstructured{Object: map[string]any{"kind": "Secret", "data": map[string]any{"key": base64.StdEncoding.EncodeToString([]byte(text))}}}
	secret.SetNamespace("prod")
	Move([]*unstructured.Unstructured{secret}, "copy")
	plain, _ := base64.StdEncoding.DecodeString(secret.Object["data"].(map[string]any)["key"].(string))
	return string(plain)
}

func TestNoSpellingOfAnAddressLeadsBack(t *testing.T) {
	spellings := []string{
		"db.prod:8000", "http://db.prod/x", "postgres://me:pw@db.prod/shop", "db.prod.svc", "db-0.db.prod.svc.cluster.local.:5432", "DB.PROD.SVC", "$(HOST).prod:80",
		"http://gateway/prod/agent/desk", "kaos://agent/prod/desk", "/api/v1/namespaces/prod/pods", "system:serviceaccounts:prod", "host=db.prod",
	}
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(spellings), 1, 4).Draw(t, "addresses"), rapid.SampledFrom([]string{" ", ", ", "\n", `"`}).Draw(t, "between"))
		NewWithT(t).Expect(moved(text)).To(Equal(strings.NewReplacer("prod", "copy", "PROD", "copy").Replace(text)))
	})
}

func TestOtherTextStays(t *testing.T) {
	for _, text := range []string{"prod", "You work in prod.", "https://api.prod.example.com", "db.production:80", "see app.prod for more"} {
		NewWithT(t).Expect(moved(text)).To(Equal(text))
	}
}
