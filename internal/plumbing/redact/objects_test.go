package redact

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

// forget gives a test a process that knows no secret.
func forget() {
	registered = registry{values: map[string]rank{}, forms: map[string]rank{}, names: map[string]bool{}}
}

func decode(g *WithT, manifests string) (objects []map[string]any) {
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var o map[string]any
		g.Expect(yaml.Unmarshal([]byte(document), &o)).To(Succeed(), document)
		objects = append(objects, o)
	}
	return objects
}

func withEnv(entry string) string { return "{kind: Agent, spec: {container: {env: [" + entry + "]}}}" }

func secretWith(entry string) string { return "{kind: Secret, stringData: {" + entry + "}}" }

// places are where teams keep a credential, which is SECRET in each.
var places = []string{
	withEnv(`{name: DSN, value: "host=pg user=app password=SECRET sslmode=require"}`),
	withEnv(`{name: DSN, value: "host=pg password='SECRET'"}`),
	withEnv(`{name: ODBC, value: "Server=sql;Uid=app;Pwd=SECRET;"}`),
	withEnv(`{name: JDBC, value: "jdbc:sqlserver://sql:1433;user=app;password=SECRET"}`),
	withEnv(`{name: MYSQL, value: "app:SECRET@tcp(sql:3306)/shop"}`),
	withEnv(`{name: BROKER, value: "amqp://app:SECRET@mq/host"}`),
	withEnv(`{name: GEO, value: "https://geo.example/v2/find?lang=en&apikey=SECRET"}`),
	withEnv(`{name: HEADERS, value: '{"Authorization": "Bearer SECRET"}'}`),
	withEnv(`{name: OPTS, value: "-Xmx1g -Ddb.password=SECRET"}`),
	withEnv(`{name: DOOR_PIN, value: SECRET}`),
	withEnv(`{name: PART, value: SECRET}, {name: DB_PASSWORD, value: "$(PART)"}`),
	`{kind: ModelAPI, spec: {proxyConfig: {apiKey: {value: SECRET}}}}`,
	`{kind: ModelAPI, spec: {proxyConfig: {apiBase: "https://llm.example/v1?api-key=SECRET"}}}`,
	`{kind: ModelAPI, spec: {proxyConfig: {configYaml: {fromString: "model_list:\n- litellm_params:\n    api_key: SECRET # old\n"}}}}`,
	`{kind: MCPServer, spec: {params: "def find():\n    token = 'SECRET'\n"}}`,
	`{kind: Pod, spec: {containers: [{command: [server, --password, SECRET]}]}}`,
	`{kind: Pod, spec: {containers: [{args: [--api-key=SECRET]}]}}`,
	`{kind: Pod, spec: {containers: [{command: [sh, -c, "exec server --token SECRET"]}]}}`,
	`{kind: Pod, spec: {containers: [{livenessProbe: {httpGet: {httpHeaders: [{name: X-Api-Key, value: SECRET}]}}}]}}`,
	`{kind: ConfigMap, data: {DB_PASSWORD: SECRET}}`,
	`{kind: ConfigMap, data: {app.ini: "[db]\npassword = SECRET\n"}}`,
	withEnv(`{name: MAIL_TOKEN, valueFrom: {configMapKeyRef: {name: mail, key: a}}}`) + "\n---\n{kind: ConfigMap, metadata: {name: mail}, data: {a: SECRET}}",
	"{kind: Pod, spec: {envFrom: [{prefix: MAIL_, configMapRef: {name: mail}}]}}\n---\n{kind: ConfigMap, metadata: {name: mail}, data: {PASS: SECRET}}",
	secretWith(`code: SECRET`),
	secretWith(`url: "postgres://app:SECRET@pg/shop"`),
	secretWith(`login: "app:SECRET"`),
	secretWith(`.env: "A=1\nSMTP_PASS=SECRET\n"`),
	secretWith(`config.json: '{"mail": {"password": "SECRET"}}'`),
}

func TestACredentialIsMaskedInALogWhereverTheManifestsKeepIt(t *testing.T) {
	g := NewWithT(t)
	for _, place := range places {
		for _, secret := range []string{"Kw4z", "opensesame", "Wq81-long.enough"} {
			forget()
			AddObjects(decode(g, strings.ReplaceAll(place, "SECRET", secret))...)
			g.Expect(Text("it printed "+secret+".")).To(Equal("it printed [redacted]."), place)
		}
	}
}

func TestAnObjectShowsNoCredentialThatNobodyRegistered(t *testing.T) {
	unnamed := []string{
		withEnv(`{name: COLOUR, value: SECRET}`),
		withEnv(`{name: HOOK, value: "https://chat.example/hooks/SECRET"}`),
		withEnv(`{name: SENTRY, value: "https://SECRET@errors.example/1#SECRET"}`),
		withEnv(`{name: USERS, value: '{"SECRET": "alice", "list": ["SECRET"]}'}`),
		withEnv(`{name: BLOB, value: "SECRET=="}`),
		`{kind: Pod, metadata: {annotations: {note: SECRET, kubectl.kubernetes.io/last-applied-configuration: SECRET}}}`,
		`{kind: Pod, spec: {containers: [{command: [mysql, -pSECRET, SECRET]}]}}`,
	}
	forget()
	property.Check(t, func(r *rapid.T) {
		g, secret := NewWithT(r), rapid.StringMatching(`Zq[0-9]{3}[a-zA-Z0-9]{0,30}`).Draw(r, "secret")
		for _, place := range append(unnamed, places...) {
			for _, o := range decode(g, strings.ReplaceAll(place, "SECRET", secret)) {
				Object(o)
				g.Expect(fmt.Sprint(o)).NotTo(ContainSubstring("Zq"), place)
			}
		}
	})
}

func TestASettingKeepsItsHarmlessPieces(t *testing.T) {
	forget()
	AddObjects(object{"metadata": object{"name": "billing", "namespace": "run-7x3k"}})
	for _, c := range []struct{ name, value, want string }{
		{"LOG_LEVEL", "DEBUG", "DEBUG"},
		{"MODEL_NAME", "openai/gpt-4o-mini", "openai/gpt-4o-mini"},
		{"TASK_MAX_ITERATIONS", "1000", "1000"},
		{"DOOR", "1000", Mask},
		{"QUEUE", "billing", "billing"},
		{"AGENT_INSTRUCTIONS", "You help.", "You help."},
		{"path", "/run-7x3k/agent/billing", "/run-7x3k/agent/billing"},
		{"URL", "https://me:pw@maps.example:8443/v1/x9Yk?api_key=k&limit=500", "https://[redacted]@maps.example:8443/v1/[redacted]?api_key=[redacted]&limit=500"},
		{"URL", "postgres://me:12/34@db/shop", Mask},
		{"DSN", "host=db port=5432 password=x", "host=db port=5432 password=[redacted]"},
		{"fromString", "model: a/b # c\napi_key: os.environ/KEY\nother: d1", "model: a/b\napi_key: os.environ/KEY\nother: '[redacted]'"},
	} {
		NewWithT(t).Expect(Setting(c.name, c.value)).To(Equal(c.want))
	}
}

func TestAShortSecretIsMaskedOnlyAsAWord(t *testing.T) {
	forget()
	for key, value := range map[string]string{"pin": "4711", "tls": "true", "index": "0"} {
		AddEntry(key, value)
	}
	NewWithT(t).Expect(Text(`4711, "a\n4711" %204711 pin_4711 14711 4711th true 0`)).
		To(Equal(`[redacted], "a\n[redacted]" %20[redacted] pin_[redacted] 14711 4711th true 0`))
}

func TestEncodedPartsOfASecretAreMasked(t *testing.T) {
	forget()
	AddEntry("url", "redis://:p%40ss%2Fword@cache")
	AddEntry(".dockerconfigjson", `{"auths": {"r.example": {"auth": "`+base64.StdEncoding.EncodeToString([]byte("ci:pullword"))+`"}}}`)
	NewWithT(t).Expect(Text("p@ss/word pullword")).To(Equal("[redacted] [redacted]"))
}

func TestOrdinaryWordsInManifestsAreNoSecrets(t *testing.T) {
	g := NewWithT(t)
	forget()
	AddObjects(decode(g, withEnv(`{name: SORT_KEY, value: name}, {name: MAX_TOKENS, value: "100000"}, {name: API_TOKEN, value: "$(OTHER)"}`)+`
---
{kind: MCPServer, metadata: {name: ledger}, spec: {params: "def login(password: str):\n    return call(password=password)\n"}}
---
{kind: ConfigMap, data: {keywords: parcels}}
---
{kind: Secret, stringData: {team: ledger, username: auditor}}`)...)
	const words = "name 100000 $(OTHER) password str parcels ledger"
	g.Expect(Text(words + " auditor")).To(Equal(words + " [redacted]"))
	g.Expect(Script(words + " auditor")).To(Equal(words + " auditor"))

	AddEntry("password", "ledger")
	g.Expect(Script("ledger")).To(Equal(Mask))
}
