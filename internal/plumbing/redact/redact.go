// Package redact keeps secrets out of everything that the suite prints or saves.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// Shorter values would mask ordinary words and numbers.
const minLength = 6

// maxQuotings is for a tool's JSON, inside a chat's, inside a failure's message, inside a report.
const maxQuotings = 4

// secretWord is the name of a field or an argument whose value is a secret, wherever that came from.
const secretWord = `(?i:\w*(?:password|passwd|passphrase|secret|api_?key|access_token)|pwd)`

var (
	secretName  = regexp.MustCompile(`(?i)key|token|secret|passw|credential|authorization|_(pwd|pass|pat|auth)(_|$)`)
	secretField = regexp.MustCompile(`^` + secretWord + `$`)
	notASCII    = regexp.MustCompile(`[^[:ascii:]]`)
	patterns    = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(\bbearer )[\w.~+/=-]{8,}`),
		regexp.MustCompile(`(?i)(authorization"?: ?"?basic )[\w+/=]+`),
		regexp.MustCompile(`(://[^/\s:@]*:)[^/\s@]+(@)`),
		regexp.MustCompile(`((?i:client-key-data)"?: ?"?)[\w+/=]{8,}`),
		regexp.MustCompile(`(?s)(BEGIN [A-Z ]*PRIVATE KEY-----).*?(-----END|$)`),
		regexp.MustCompile(`(\b` + secretWord + `\\*["']: ?\\*["'])(?:[^"'\\]|\\+[^"'\\])+`),
		regexp.MustCompile(`()\bsk-[\w-]{16,}`),
		regexp.MustCompile(`()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+`),
	}

	added sync.Map
	mu    sync.RWMutex
	known []string // longest first, so that no secret is left half masked by a shorter one
)

// Add registers a secret, in the encodings in which it may reappear.
func Add(secret string) {
	whole := base64.StdEncoding.EncodeToString([]byte(secret)) // a kubeconfig holds a key with its last line break
	secret = strings.TrimSpace(secret)
	if _, seen := added.LoadOrStore(whole, true); seen || len(secret) < minLength {
		return
	}
	var tree any
	if strings.ContainsAny(secret[:1], "{[") && json.Unmarshal([]byte(secret), &tree) == nil { // a program may print one field of it
		eachText(tree, "", func(_, text string) string { Add(text); return text })
	}
	forms := append(quoted(secret, maxQuotings), whole, url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret)))
	for line := range strings.Lines(secret) { // YAML and Gomega indent each line
		if line = strings.TrimSpace(line); len(line) >= minLength {
			forms = append(forms, line)
		}
	}
	mu.Lock()
	defer mu.Unlock()
	for _, form := range forms {
		if !slices.Contains(known, form) {
			known = append(known, form)
		}
	}
	slices.SortFunc(known, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// quoted gives a text as it is, and as Go, JSON and Python's JSON spell it inside up to that many pairs of quotes.
func quoted(text string, times int) []string {
	forms := []string{text}
	inJSON, _ := json.Marshal(text) // a string always marshals
	inASCII := notASCII.ReplaceAllStringFunc(strconv.Quote(text), func(letter string) (escaped string) {
		for _, unit := range utf16.Encode([]rune(letter)) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
	for _, form := range slices.Compact([]string{string(inJSON), strconv.Quote(text), inASCII}) {
		if form = form[1 : len(form)-1]; times > 0 && form != text {
			forms = append(forms, quoted(form, times-1)...)
		}
	}
	return forms
}

// AddVariable registers the value of an environment variable whose name suggests a credential.
func AddVariable(name, value string) {
	if secretName.MatchString(name) && !strings.HasSuffix(name, "_FILE") {
		Add(value)
		if _, credential, hasScheme := strings.Cut(value, " "); hasScheme && strings.Contains(strings.ToLower(name), "auth") {
			Add(credential)
		}
	}
}

// Text masks every registered secret, and anything shaped like a credential.
func Text(text string) string {
	mu.RLock()
	defer mu.RUnlock()
	for _, secret := range known {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	for _, pattern := range patterns {
		text = pattern.ReplaceAllString(text, "${1}"+Mask+"${2}")
	}
	return text
}

// Clip redacts text and then shortens it to about limit bytes. The other order could leave half a secret.
func Clip(text string, limit int) string {
	if text = Text(text); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "… (cut)"
	}
	return text
}

// Tree redacts every string in decoded JSON or YAML, in place.
func Tree(value any) any {
	return eachText(value, "", func(key, text string) string {
		if text != "" && secretField.MatchString(key) {
			return Mask
		}
		return Text(text)
	})
}

// AddFields registers the values in JSON whose names say that they are secrets, since they may come back without them.
func AddFields(text []byte) {
	var tree any
	_ = json.Unmarshal(text, &tree) // what is no JSON has no fields
	eachText(tree, "", func(key, text string) string {
		if secretField.MatchString(key) {
			Add(text)
		}
		return text
	})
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
