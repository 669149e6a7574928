package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/property"
)

func TestASecretIsMaskedInEveryEncodingAndAtAnyCut(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		g := NewWithT(r)
		secret := "Zq" + rapid.StringMatching(`[A-Z0-9"\\/+&<é]{6,20}`).Draw(r, "secret")
		Add(secret + "\n")
		inJSON, _ := json.Marshal(secret)

		for _, form := range []string{secret, strconv.Quote(secret), string(inJSON), url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))} {
			g.Expect(Text("a " + form + " b")).To(And(ContainSubstring(Mask), Not(ContainSubstring("Zq")), HavePrefix("a "), HaveSuffix(" b")))
		}
		g.Expect(Clip("key: "+secret, rapid.IntRange(0, 30).Draw(r, "limit"))).NotTo(ContainSubstring("Zq"))
	})
}

func TestWhatLooksLikeACredentialIsMaskedUnregistered(t *testing.T) {
	for text, want := range map[string]string{
		"Authorization: Bearer abc.DEF-123":              "Authorization: Bearer [redacted]",
		"http://me:hunter2@proxy:3128/":                  "http://me:[redacted]@proxy:3128/",
		"client-key-data: LS0tLS1CRUdJTg==\nuser: me":    "client-key-data: [redacted]\nuser: me",
		"-----BEGIN EC PRIVATE KEY-----\nMHcC\n-----END": "-----BEGIN EC PRIVATE KEY-----[redacted]-----END",
		"key sk-abcdefghijklmnopqrst.":                   "key [redacted].",
		"a bearer token, task-abcdefghijklmnopqrst":      "a bearer token, task-abcdefghijklmnopqrst",
	} {
		NewWithT(t).Expect(Text(text)).To(Equal(want))
	}
}
