// Package redact keeps secrets out of everything that the suite prints or saves.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// Shorter values would mask ordinary words and numbers.
const minLength = 6

var (
	secretName = regexp.MustCompile(`(?i)key|token|secret|passw|credential`)
	patterns   = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(\bbearer )[\w.~+/=-]{8,}`),
		regexp.MustCompile(`(?i)(authorization"?: ?"?basic )[\w+/=]+`),
		regexp.MustCompile(`(://[^/\s:@]+:)[^/\s@]+(@)`),
		regexp.MustCompile(`((?i:client-key-data)"?: ?"?)[\w+/=]{8,}`),
		regexp.MustCompile(`(?s)(BEGIN [A-Z ]*PRIVATE KEY-----).*?(-----END|$)`),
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
	inJSON, _ := json.Marshal(secret) // a string always marshals
	inGo := strconv.Quote(secret)
	forms := []string{
		secret, whole, string(inJSON[1 : len(inJSON)-1]), inGo[1 : len(inGo)-1],
		url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret)),
	}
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

// AddVariable registers the value of an environment variable whose name suggests a credential.
func AddVariable(name, value string) {
	if secretName.MatchString(name) && !strings.HasSuffix(name, "_FILE") {
		Add(value)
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
	switch typed := value.(type) {
	case string:
		return Text(typed)
	case map[string]any:
		for key, child := range typed {
			typed[key] = Tree(child)
		}
	case []any:
		for i, item := range typed {
			typed[i] = Tree(item)
		}
	}
	return value
}
