package redact

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An object is one of Kubernetes, or a part of one, as decoded JSON.
type object = map[string]any

var (
	// freeFields are those of a workload whose text is the user's own, and which no schema limits.
	freeFields = []string{"value", "params", "fromString", "apiBase", "endpoint", "url"}
	// freeMaps have the user's own keys too.
	freeMaps = []string{"annotations", "data", "stringData", "binaryData", "volumeAttributes", "options", "headers"}

	flag      = regexp.MustCompile(`^--?[a-zA-Z]$|^--[a-z][a-z-]*$`)
	expansion = regexp.MustCompile(`\$\(\w+\)`)
)

// AddObjects registers the credentials in objects that are deployed together.
func AddObjects(objects ...map[string]any) {
	configs := configMapsAmong(objects)
	for _, o := range objects {
		registered.addName(textAt(o, "metadata", "name"))
		registered.addName(textAt(o, "metadata", "namespace"))
		if o["kind"] == "Secret" {
			for key, value := range entries(o, "stringData", "data") {
				AddEntry(key, value)
			}
		}
		configs.walk(o, register)
	}
}

// entries gives the values of a Secret or a ConfigMap, from its plain field and from the one in base64.
func entries(o object, plain, encoded string) map[string]string {
	all := map[string]string{}
	for key, value := range objectAt(o, encoded) {
		decoded, err := base64.StdEncoding.DecodeString(fmt.Sprint(value))
		if all[key] = string(decoded); err != nil { // the API server refuses it, and may quote it
			all[key] = fmt.Sprint(value)
		}
	}
	for key, value := range objectAt(o, plain) {
		all[key] = fmt.Sprint(value)
	}
	return all
}

// configMaps has the entries of each, by its name.
type configMaps map[string]map[string]string

func configMapsAmong(objects []object) configMaps {
	configs := configMaps{}
	for _, o := range objects {
		if o["kind"] == "ConfigMap" {
			configs[textAt(o, "metadata", "name")] = entries(o, "data", "binaryData")
		}
	}
	return configs
}

// walk visits the settings of a ConfigMap, and those in any object's spec.
func (c configMaps) walk(o object, visit visitor) {
	if o["kind"] == "ConfigMap" {
		for key, value := range entries(o, "data", "binaryData") {
			visit.setting(key, value)
		}
	}
	c.walkField("", o["spec"], visit)
}

func (c configMaps) walkField(key string, value any, visit visitor) {
	switch typed := value.(type) {
	case string:
		if slices.Contains(freeFields, key) {
			visit(key, typed, false)
		}
	case []any:
		c.walkList(key, typed, visit)
	case object:
		if key == "apiKey" {
			visit(key, c.valueOf(typed), true)
		}
		for key, child := range typed {
			c.walkField(key, child, visit)
		}
	}
}

func (c configMaps) walkList(key string, items []any, visit visitor) {
	earlier := map[string]string{}
	previous := ""
	for _, item := range items {
		fields, _ := item.(object)
		switch key {
		case "env", "httpHeaders":
			value := expansion.ReplaceAllStringFunc(c.valueOf(fields), func(written string) string {
				if known, is := earlier[written]; is && len(known) < maxExpandedBytes {
					return known
				}
				return written
			})
			earlier["$("+textAt(fields, "name")+")"] = value
			visit.variable(textAt(fields, "name"), value)
		case "envFrom":
			for name, value := range c[textAt(fields, "configMapRef", "name")] {
				visit.variable(textAt(fields, "prefix")+name, value)
			}
		case "command", "args":
			word := fmt.Sprint(item)
			if flag.MatchString(previous) && !flag.MatchString(word) {
				visit.setting(previous, word)
			} else {
				visit(key, word, false)
			}
			previous = word
		default:
			c.walkField(key, item, visit)
		}
	}
}

// maxExpandedBytes keeps variables that repeat each other from growing without end.
const maxExpandedBytes = 256

// valueOf gives what a variable has, itself or from a ConfigMap.
func (c configMaps) valueOf(variable object) string {
	if from := objectAt(variable, "valueFrom", "configMapKeyRef"); from != nil {
		return c[textAt(from, "name")][textAt(from, "key")]
	}
	if value := variable["value"]; value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Object masks, in place, all of an object's settings that is not known to be harmless: its variables, arguments, annotations and configurations.
func Object(o map[string]any) { maskFields("", o) }

func maskFields(parent string, o object) {
	for key, value := range o {
		switch typed := value.(type) {
		case string:
			if key == "value" {
				o[key] = Setting(cmp.Or(textAt(o, "name"), parent), typed)
			} else if slices.Contains(freeFields, key) {
				o[key] = Setting(key, typed)
			}
		case []any:
			maskList(key, typed)
		case object:
			maskMap(key, typed)
		}
	}
}

func maskMap(key string, fields object) {
	switch {
	case key == "apiKey" && fields["value"] != nil:
		fields["value"] = Mask
	case slices.Contains(freeMaps, key):
		delete(fields, "kubectl.kubernetes.io/last-applied-configuration") // it repeats the object
		for name, value := range fields {
			fields[name] = Setting(name, fmt.Sprint(value))
		}
	default:
		maskFields(key, fields)
	}
}

func maskList(key string, items []any) {
	previous := ""
	for i, item := range items {
		if fields, is := item.(object); is {
			maskFields(key, fields)
		}
		if word, is := item.(string); is && (key == "command" || key == "args") {
			items[i] = argument(previous, word, key == "command" && i == 0)
			previous = word
		}
	}
}

// argument is Setting for a word of a command line. A flag names the word after it.
func argument(previous, word string, isProgram bool) string {
	name, value, joined := strings.Cut(word, "=")
	switch {
	case isProgram && !strings.Contains(word, " "):
		return harmlessPath(word)
	case flag.MatchString(word):
		return word
	case joined && flag.MatchString(name):
		return name + "=" + Setting(name, value)
	case flag.MatchString(previous):
		return Setting(previous, word)
	}
	return Setting("", word)
}

func objectAt(o object, path ...string) object {
	for _, key := range path {
		o, _ = o[key].(object)
	}
	return o
}

func textAt(o object, path ...string) string {
	last := len(path) - 1
	text, _ := objectAt(o, path[:last]...)[path[last]].(string)
	return text
}
