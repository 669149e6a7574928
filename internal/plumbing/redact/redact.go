// Package redact keeps secrets out of everything that the suite prints or saves.
//
// In free text, such as a log, it masks the secrets that were registered, and whatever is shaped like a credential.
// In an object it works the other way round: a setting's value is shown only where it is known to be harmless.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// CutMark ends a text that Clip has shortened.
const CutMark = "… (cut)"

// secretWord is the name of a field or an argument whose value is a secret, wherever that came from.
const secretWord = `(?i:\w*(?:password|passwd|passphrase|secret|api_?key|access_token)|pwd)`

var (
	secretField = regexp.MustCompile(`^` + secretWord + `$`)
	// endsInASeparator finds the escapes whose last character looks like part of the next word.
	endsInASeparator = regexp.MustCompile(`(\\[nrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2}|\[[\d;]*m)$`)
)

// A shape finds credentials that nobody has registered. Its pattern's one group is the secret.
type shape struct {
	*regexp.Regexp
	// inProse is true if ordinary sentences have this shape too. The secret must then look generated.
	inProse bool
}

var shapes = []shape{
	{regexp.MustCompile(`(?i)authorization\\*["']?[:=] ?\\*["']?(?:basic|bearer) ([\w.~+/=-]+)`), false},
	{regexp.MustCompile(`(?i)\bbearer ([\w.~+/=-]{8,})`), true},
	{regexp.MustCompile(`://[^/\s:@"]*:([^/\s"]+)@`), false},
	{regexp.MustCompile(`(?i)client-key-data"?: ?"?([\w+/=]{8,})`), false},
	{regexp.MustCompile(`(?s)BEGIN [A-Z ]*PRIVATE KEY-----(.*?)(?:-----END|$)`), false},
	{regexp.MustCompile(`\b` + secretWord + `\\*["']: ?\\*["']((?:[^"'\\]|\\+[^"'\\])+)`), false},
	{regexp.MustCompile(`\b` + secretWord + `=(?:\\*["'])?([^\s&;,)"'\\]+)`), false},
	{regexp.MustCompile(`(?i)[?&](?:[\w-]*(?:key|token|signature)|sig)=([\w.~+/%=-]{8,})`), true},
	{regexp.MustCompile(`\b(sk-[\w-]{16,})`), true},
	{regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)`), false},
}

// generated finds what ordinary words lack: a digit, capitals in the middle, or great length.
var generated = regexp.MustCompile(`\d|[a-z][A-Z]|[a-zA-Z]{20}`)

// Text masks every registered secret, and anything shaped like a credential.
func Text(text string) string { return mask(text, account) }

// Script is Text for what is saved in a scenario, and will be played again.
// It leaves the plain words that a Secret has for a user, a host or a database.
func Script(text string) string { return mask(text, entry) }

// Clip redacts text and then shortens it to about limit bytes. The other order could leave half a secret.
func Clip(text string, limit int) string {
	if text = Text(text); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + CutMark
	}
	return text
}

// IsSecretField is true for a key of JSON or YAML whose value is a secret.
func IsSecretField(key string) bool { return secretField.MatchString(key) }

// Tree redacts every string in decoded JSON or YAML, in place.
func Tree(value any) any {
	return eachText(value, "", func(key, text string) string {
		if text != "" && IsSecretField(key) {
			return Mask
		}
		return Text(text)
	})
}

// A span is where a secret stands in a text.
type span struct{ start, end int }

// mask finds all secrets before it replaces any, so that none is left half masked by another.
func mask(text string, least rank) string {
	spans := registered.find(text, least)
	for _, shape := range shapes {
		for _, at := range shape.FindAllStringSubmatchIndex(text, -1) {
			if !shape.inProse || generated.MatchString(text[at[2]:at[3]]) {
				spans = append(spans, span{at[2], at[3]})
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, secret := range spans {
		if secret.start >= done {
			out.WriteString(text[done:secret.start])
			out.WriteString(Mask)
		}
		done = max(done, secret.end)
	}
	return out.String() + text[done:]
}

func standsAsAWord(text string, at span) bool {
	const longestEscape = 12
	if at.end < len(text) && isAlphanumeric(text[at.end]) {
		return false
	}
	if at.start == 0 || !isAlphanumeric(text[at.start-1]) {
		return true
	}
	return endsInASeparator.MatchString(text[max(0, at.start-longestEscape):at.start])
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

func eachText(value any, key string, replace func(key, text string) string) any {
	switch typed := value.(type) {
	case string:
		return replace(key, typed)
	case map[string]any:
		for key, child := range typed {
			typed[key] = eachText(child, key, replace)
		}
	case []any:
		for i, item := range typed {
			typed[i] = eachText(item, key, replace)
		}
	}
	return value
}
