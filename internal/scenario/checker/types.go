package checker

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// A typeSet has JSON Schema's names of types. An integer counts as a number.
type typeSet map[string]bool

// booleans has what Python's tools take for one.
var booleans = map[string]string{
	"true": "true", "t": "true", "yes": "true", "y": "true", "on": "true", "1": "true",
	"false": "false", "f": "false", "no": "false", "n": "false", "off": "false", "0": "false",
}

// typesOf gives the types that one schema names, or else those of its choices.
func typesOf(branch *jsonschema.Schema) typeSet {
	types := typeSet{}
	if branch.Types != nil {
		for _, name := range branch.Types.ToStrings() {
			if name == "integer" {
				name = "number"
			}
			types[name] = true
		}
		return types
	}
	for _, choice := range choicesOf(branch) {
		types[typeOf(choice)] = true
	}
	return types
}

func typeOf(value any) string {
	switch value.(type) {
	case fields:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	}
	return "null"
}

// spell writes a single value as a parameter of these types takes it, so that equal values are equal texts.
func (types typeSet) spell(value any) string {
	text, isText := value.(string)
	if isText && types["string"] {
		return format.JSON(text)
	}
	if boolean, is := types.asBoolean(value); is {
		return boolean
	}
	number, isNumber := value.(json.Number)
	if isNumber && types["string"] && !types["number"] {
		return format.JSON(number.String())
	}
	if isText && types["number"] && !strings.ContainsAny(text, "/xXoObB") { // big.Rat would read fractions and other bases
		number = json.Number(strings.TrimSpace(text))
	}
	if exact, is := new(big.Rat).SetString(number.String()); is {
		return exact.RatString()
	}
	return format.JSON(value)
}

func (types typeSet) asBoolean(value any) (boolean string, is bool) {
	if !types["boolean"] {
		return "", false
	}
	word := strings.ToLower(fmt.Sprint(value))
	boolean, is = booleans[word]
	if types["number"] && boolean != word { // then 1 is a number
		return "", false
	}
	return boolean, is
}
