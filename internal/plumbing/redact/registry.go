package redact

import (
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

// minLength is that of a secret which is masked inside other words too. A shorter one is masked where it stands as a word.
const minLength = 6

// maxQuotings is for a tool's JSON, inside a chat's, inside a failure's message, inside a report.
const maxQuotings = 4

// A rank says how sure it is that a value is a secret.
type rank int

const (
	// An account is a plain word that a Secret has for a user, a host or the like.
	account rank = iota + 1
	// An entry is any other value of a Secret whose key does not say that it is a credential.
	entry
	// A credential is masked even if an object has the same name.
	credential
)

var (
	// trivial values hide nothing, and stand in every text.
	trivial  = regexp.MustCompile(`^(?i:.?|\d\d|true|false|yes|no|on|off|null|none)$`)
	notASCII = regexp.MustCompile(`[^[:ascii:]]`)
)

// A registry has the secrets of this process.
type registry struct {
	mu sync.RWMutex
	// values has the secrets as they were given, and forms each way to spell them.
	values, forms map[string]rank
	// names are those of the user's objects.
	names map[string]bool
}

var registered = registry{values: map[string]rank{}, forms: map[string]rank{}, names: map[string]bool{}}

// add reports whether the secret is new at that rank.
func (r *registry) add(given string, as rank) bool {
	secret := strings.TrimSpace(given)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.values[given] >= as || trivial.MatchString(secret) || len(secret) >= minLength && strings.Contains(Mask, secret) {
		return false
	}
	r.values[given] = as
	forms := append(quoted(secret, maxQuotings), url.QueryEscape(secret), url.PathEscape(secret))
	for _, plain := range []string{secret, given} { // a kubeconfig holds a key with its last line break
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(plain)))
	}
	for line := range strings.Lines(secret) { // YAML and Gomega indent each line
		if line = strings.TrimSpace(line); len(line) >= minLength {
			forms = append(forms, line)
		}
	}
	for _, form := range forms {
		r.forms[form] = max(r.forms[form], as)
	}
	return true
}

func (r *registry) addName(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.names[name] = true
}

func (r *registry) isName(text string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.names[text]
}

// find gives the places of the secrets that have at least that rank.
func (r *registry) find(text string, least rank) (spans []span) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for form, its := range r.forms {
		if its < least || its < credential && r.names[form] {
			continue
		}
		for from := 0; ; {
			i := strings.Index(text[from:], form)
			if i < 0 {
				break
			}
			at := span{from + i, from + i + len(form)}
			if len(form) >= minLength || standsAsAWord(text, at) {
				spans = append(spans, at)
			}
			from = at.end
		}
	}
	return spans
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
