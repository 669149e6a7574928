package redact

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	plainWord = regexp.MustCompile(`^([a-zA-Z][a-z_-]*|\d+)$`)
	// reference is a value that only says where the secret is, as a shell, Kubernetes, LiteLLM or a template spells that.
	reference = regexp.MustCompile(`^(os\.environ/\w+|\$[A-Z_]+|\$\(\w+\)|\$\{\w+\}|\{\{?[\w. ]*\}\}?|%s)$`)
	// login is a user and a password, as HTTP's basic authentication and htpasswd have them.
	login  = regexp.MustCompile(`^[\w.@-]+:([^/\s]\S*)$`)
	scheme = regexp.MustCompile(`^(?i:bearer|basic|token|apikey) +(\S+)$`)
	token  = regexp.MustCompile(`[\w-]{8,}`)
)

// Add registers a secret and its parts, in the encodings in which they may reappear.
func Add(secret string) { addSecret(secret, credential) }

// AddEntry registers one value of a Secret.
func AddEntry(key, value string) {
	switch name := normal(key); {
	case credentialName.MatchString(name) || suspectName.MatchString(name):
		addSecret(value, credential)
	case accountName.MatchString(name) && plainWord.MatchString(strings.TrimSpace(value)):
		registered.add(value, account)
	default:
		addSecret(value, entry)
	}
}

// AddVariable registers the value of an environment variable whose name suggests a credential, and any credential inside another.
func AddVariable(name, value string) { visitor(register).variable(name, value) }

// A visitor is given each value that is a credential as a whole, or else may have some inside it.
type visitor func(name, value string, whole bool)

func register(_, value string, whole bool) {
	if whole {
		Add(value)
	} else {
		addCredentialsIn(value)
	}
}

func (visit visitor) variable(name, value string) {
	switch normalName := normal(name); {
	case name == "PWD" || pointerName.MatchString(normalName) || proseName.MatchString(normalName) || reference.MatchString(value):
	case credentialName.MatchString(normalName):
		visit(name, value, true)
	case quantityName.MatchString(normalName) && number.MatchString(value):
	case suspectName.MatchString(normalName) && (len(value) >= minLength || mixesLettersAndDigits(value)):
		visit(name, value, true)
	default:
		visit(name, value, false)
	}
}

// setting is for one value of a configuration.
func (visit visitor) setting(name, value string) {
	if !namesACredential(name) {
		visit(name, value, false)
	} else if !reference.MatchString(value) {
		visit(name, value, true)
	}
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

// addSecret registers the parts too, since a program may print one alone.
func addSecret(secret string, as rank) {
	if !registered.add(secret, as) {
		return
	}
	secret = strings.TrimSpace(secret)
	addCredentialsIn(secret)
	for _, word := range token.FindAllString(secret, -1) {
		if mixesLettersAndDigits(word) {
			registered.add(word, entry)
		}
	}
	for _, field := range fieldsIn(secret) {
		if len(field.value) >= minLength {
			AddEntry(field.name, field.value)
		}
	}
	addBare(secret, as)
}

// addBare registers a credential without its scheme, its base64 and its user.
func addBare(secret string, as rank) {
	if found := scheme.FindStringSubmatch(secret); found != nil {
		secret = found[1]
		registered.add(secret, as)
	}
	if decoded, err := base64.StdEncoding.DecodeString(secret); err == nil && utf8.Valid(decoded) && login.Match(decoded) {
		secret = string(decoded)
		registered.add(secret, as)
	}
	if found := login.FindStringSubmatch(secret); found != nil && !number.MatchString(found[1]) { // a number is a host's port
		registered.add(found[1], as)
	}
}

func addCredentialsIn(text string) {
	for _, secret := range credentialsIn(text) {
		if !reference.MatchString(secret) && registered.add(secret, credential) {
			addBare(secret, credential)
		}
	}
}

func mixesLettersAndDigits(word string) bool {
	return strings.ContainsAny(word, "0123456789") && strings.ToLower(word) != strings.ToUpper(word)
}
