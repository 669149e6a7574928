package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func TestASecretIsMaskedInEveryEncodingAndAtAnyCut(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		g := NewWithT(r)
		secret := "Zq" + rapid.StringMatching(`[A-Z0-9"\\/+&<é]{6,20}`).Draw(r, "secret")
		Add(secret + "\n")
		inJSON, _ := json.Marshal(secret)

		for _, form := range []string{
			secret, strconv.Quote(secret), string(inJSON), strconv.Quote(string(inJSON)), strconv.Quote(strconv.QuoteToASCII(secret)),
			url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret)),
		} {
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
		"redis://:hunter2@cache/0":                       "redis://:[redacted]@cache/0",
		`{"user": "bo", "password": "hunter2"}`:          `{"user": "bo", "password": "[redacted]"}`,
		`"{\"db_password\":\"hunter2\",\"key\":\"a\"}"`:  `"{\"db_password\":\"[redacted]\",\"key\":\"a\"}"`,
		"key sk-abcdefghijklmnopqrst.":                   "key [redacted].",
		"write to the bearer immediately.":               "write to the bearer immediately.",
		"sk-learn-compatible-models":                     "sk-learn-compatible-models",
		"authorization: Bearer opensesame":               "authorization: Bearer [redacted]",
		"cannot reach host=db password=hunter2 port=1":   "cannot reach host=db password=[redacted] port=1",
		"GET /maps?key=AIza0123456&sort_key=colourful":   "GET /maps?key=[redacted]&sort_key=colourful",
		"a bearer token, task-abcdefghijklmnopqrst":      "a bearer token, task-abcdefghijklmnopqrst",
	} {
		NewWithT(t).Expect(Text(text)).To(Equal(want))
	}
}

func TestASecretIsKnownByItsVariableItsFieldOrTheJSONAroundIt(t *testing.T) {
	for name, value := range map[string]string{
		"DB_PWD": "first-value", "GITHUB_PAT": "second-value", "AUTHORIZATION": "Token third-value", "PWD": "/a/folder", "SEARCH_PATH": "/other/folder",
	} {
		AddVariable(name, value)
	}
	Add(`{"users": [{"pw": "fourth-value"}]}`)
	AddFields([]byte(`{"password": "fifth-value", "key": "a-plain-key"}`))
	NewWithT(t).Expect(Text("first-value second-value third-value fourth-value fifth-value /a/folder /other/folder a-plain-key")).
		To(Equal(strings.Repeat(Mask+" ", 5) + "/a/folder /other/folder a-plain-key"))
}
