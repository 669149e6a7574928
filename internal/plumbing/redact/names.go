package redact

import (
	"regexp"
	"strings"
)

// These match a name as normal gives it.
var (
	credentialName = regexp.MustCompile(`(password|passwd|passphrase|passcode|secret|token|credentials?|authorization|signature|` +
		`(api|access|secret|private|master|account|license|signing|encryption|subscription)_?key|(^|_)(pwd|pw|pass|pat|pin|auth|sig))(_\d+)?$`)
	// suspectName also fits names such as SORT_KEY and MAX_TOKENS.
	suspectName = regexp.MustCompile(`key|token|secret|passw|credential|authorization|_(pwd|pass|pat|auth)(_|$)`)
	accountName = regexp.MustCompile(`(^|_|^pg)(user|username|login|host|hostname|server|port|db|dbname|database|schema|` +
		`name|region|bucket|tenant|type|driver|provider|sslmode|env|environment)$`)
	// harmlessName is that of a setting that says how a program behaves. KAOS's operator sets most of them.
	harmlessName = regexp.MustCompile(`(^|_)(model|model_name|models|provider|region|level|log|mode|type|scope|format|strategy|enabled|disabled|` +
		`exporter|locale|lang|tz|timezone|version|host|hostname|namespace)$|` +
		`^(agent_name|agent_sub_agents|mcp_servers|peer_agents|memory_tools|otel_service_name|sslmode)$`)
	quantityName = regexp.MustCompile(`(^|_)(port|max|min|limit|timeout|seconds|interval|budget|size|count|retries|workers|concurrency|` +
		`threshold|temperature|ttl|dims|cap|top_k|rpm|tpm|trigger|target|retention)(_|$)`)
	// pointerName is that of a variable that says where a credential is, or whose it is.
	pointerName = regexp.MustCompile(`_(file|identity)$`)
	pathName    = regexp.MustCompile(`(^|_)(path|dir|file|home|config)$`)
	// proseName is that of a text for a model or a person, which the exchanges show in any case.
	proseName = regexp.MustCompile(`(^|_)(instructions|description|system_prompt|goal)$`)

	wordBreak = regexp.MustCompile(`([a-z\d])([A-Z])`)
	nonWord   = regexp.MustCompile(`[^a-z\d]+`)
)

// normal spells apiKey, API_KEY and --api-key alike.
func normal(name string) string {
	name = strings.ToLower(wordBreak.ReplaceAllString(name, "${1}_${2}"))
	return strings.Trim(nonWord.ReplaceAllString(name, "_"), "_")
}

func namesACredential(name string) bool { return credentialName.MatchString(normal(name)) }
