package checker

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// oneCall gives a trace in which the tool a, with this schema, got these arguments.
func oneCall(t *testing.T, schema, args string) Trace {
	tool := Tool{Name: "a"}
	NewWithT(t).Expect(json.Unmarshal([]byte(schema), &tool.Schema)).To(Succeed(), schema)
	return Trace{Tools: []Tool{tool}, Steps: []Step{{Call: report.Call{Tool: "a", Args: []byte(args)}, Of: tool}}}
}

// causeOf is "" for a turn that passes.
func causeOf(verdict Verdict) string {
	if verdict.Finding == nil {
		return ""
	}
	return verdict.Finding.Cause
}

func TestAValueIsComparedAsTheToolTakesIt(t *testing.T) {
	for _, c := range []struct {
		schema, wanted, given string
		same                  bool
	}{
		{`{"type": "integer"}`, `7`, `"7"`, true},
		{`{"type": "integer"}`, `"7"`, `7.0`, true},
		{`{"type": "string"}`, `"07"`, `"7"`, false},
		{`{"type": "string"}`, `7`, `"7"`, true},
		{`{"anyOf": [{"type": "boolean"}, {"type": "null"}]}`, `true`, `"True"`, true},
		{`{"type": "boolean"}`, `true`, `"yes"`, true},
		{`{"type": "boolean"}`, `false`, `1`, false},
		{`{"enum": [1, 2]}`, `2`, `"2"`, true},
		{`{"$comment": "` + untypedMark + `"}`, `"01"`, `"1"`, false},
		{`{"$comment": "` + untypedMark + `"}`, `1`, `"1"`, true},
		{`{"items": {"type": "number"}}`, `[1, 2]`, `["1", 2]`, true},
		{`{"type": "array"}`, `[1, 2]`, `"[1, 2]"`, true},
		{`{"type": ["array", "string"]}`, `[1, 2]`, `"[1, 2]"`, false},
		{`{}`, `7`, `"7"`, false},
		{`{}`, `[1]`, `[1, 2]`, false},
		{`{}`, `[2, 1]`, `[1, 2]`, false},
		{`{}`, `[{a: 1}]`, `[{"a": 1, "b": 2}]`, true},
		{`{}`, `{contains: op}`, `"drop"`, true},
		{`{}`, `{contains: op}`, `{"contains": "drop"}`, false},
		{`{}`, `{not: 7}`, `7`, false},
		{`{}`, `null`, `0`, false},
	} {
		trace := oneCall(t, `{"properties": {"v": `+c.schema+`}}`, `{"v": `+c.given+`}`)
		verdict := checked(t, Checker{}, "steps: [{tool: a, args: {v: "+c.wanted+"}}]", trace)
		NewWithT(t).Expect(verdict.Finding == nil).To(Equal(c.same), "%v", c)
	}
}

func TestTypesAndDefaultsAreFoundWhereverASchemaPutsThem(t *testing.T) {
	const order = `{"type": "object", "properties": {"id": {"type": "integer"}, "rush": {"type": "boolean", "default": true}}}`
	const kinds = `"$defs": {
		"Slow": {"properties": {"by": {"const": "sea"}, "id": {"type": "integer"}, "rush": {"default": false}}},
		"Fast": {"properties": {"by": {"const": "air"}, "id": {"type": "integer"}, "rush": {"default": true}}}}`
	const sent, taken = `{"v": {"id": "7"}}`, `{v: {id: 7, rush: true}}`
	for name, c := range map[string]struct{ schema, sent, taken string }{
		"$defs":       {`{"properties": {"v": {"$ref": "#/$defs/O"}}, "$defs": {"O": ` + order + `}}`, sent, taken},
		"definitions": {`{"properties": {"v": {"allOf": [{"$ref": "#/definitions/O"}]}}, "definitions": {"O": ` + order + `}}`, sent, taken},
		"optional":    {`{"properties": {"v": {"anyOf": [{"$ref": "#/$defs/O"}, {"type": "null"}]}}, "$defs": {"O": ` + order + `}}`, sent, taken},
		"at the root": {`{"$ref": "#/$defs/A", "$defs": {"A": {"properties": {"v": ` + order + `}}}}`, sent, taken},
		"a sibling":   {`{"properties": {"a/b": ` + order + `, "v": {"$ref": "#/properties/a~1b"}}}`, sent, taken},
		"an anchor":   {`{"properties": {"v": {"$ref": "#o"}}, "$defs": {"O": {"$anchor": "o", "allOf": [` + order + `]}}}`, sent, taken},
		"an $id":      {`{"properties": {"v": {"$ref": "o.json"}}, "$defs": {"O": {"$id": "o.json", "allOf": [` + order + `]}}}`, sent, taken},
		"a map":       {`{"additionalProperties": ` + order + `}`, sent, taken},
		"a pattern":   {`{"patternProperties": {"^v": ` + order + `}}`, sent, taken},
		"a lookahead": {`{"properties": {"name": {"pattern": "^(?!x)"}, "v": ` + order + `}}`, sent, taken},
		"draft 4":     {`{"properties": {"n": {"minimum": 0, "exclusiveMinimum": true}, "v": ` + order + `}}`, sent, taken},
		"recursion":   {`{"properties": {"next": {"$ref": "#"}, "v": ` + order + `}}`, `{"next": {"next": ` + sent + `}}`, `{next: {next: ` + taken + `}}`},
		"a cycle":     {`{"properties": {"v": {"anyOf": [{"$ref": "#/properties/v"}, ` + order + `]}}}`, sent, taken},
		"a tuple":     {`{"properties": {"v": {"prefixItems": [{"type": "string"}, {"type": "integer"}]}}}`, `{"v": [1, "2"]}`, `{v: ["1", 2]}`},
		"an old one":  {`{"properties": {"v": {"items": [{"type": "string"}, {"type": "integer"}]}}}`, `{"v": [1, "2"]}`, `{v: ["1", 2]}`},
		"a fraction":  {`{"properties": {"v": {"type": "number", "default": 0.5}}}`, `{}`, `{v: 0.5}`},
		"a union": {
			`{"properties": {"v": {"oneOf": [{"$ref": "#/$defs/Slow"}, {"$ref": "#/$defs/Fast"}]}}, ` + kinds + `}`,
			`{"v": {"by": "air", "id": "7"}}`, taken,
		},
		"a condition": {
			`{"if": {"required": ["x"]}, "then": {"properties": {"v": {"default": 1}}}, "else": {"properties": {"v": {"default": 2}}}}`,
			`{}`, `{v: 2}`,
		},
		"a default beside a $ref": {
			`{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"n": {"type": "integer"}, "v": {"$ref": "#/properties/n", "default": 3}}}`,
			`{}`, `{v: 3}`,
		},
	} {
		g := NewWithT(t)
		trace := oneCall(t, c.schema, c.sent)
		g.Expect(causeOf(checked(t, Checker{}, "steps: [{tool: a, args: "+c.taken+"}]", trace))).To(BeEmpty(), name)
		g.Expect(causeOf(checked(t, Checker{}, "never: [{tool: a, args: "+c.taken+"}]", trace))).To(ContainSubstring("must never happen"), name)
	}
}

func TestWhatDependsOnASchemaThatCannotBeReadIsNotSeen(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "number.json")
	g.Expect(os.WriteFile(file, []byte(`{"type": "integer"}`), 0o600)).To(Succeed())
	for _, schema := range []string{`{"$ref": "file://` + file + `"}`, `{"$ref": "#/$defs/absent"}`, `{"type": "int"}`} {
		trace := oneCall(t, `{"properties": {"v": `+schema+`}}`, `{"v": "7"}`)
		for args, cause := range map[string]string{`{v: 7}`: "could not be seen", `{w: 1}`: "could not be seen", `{v: "7"}`: "must never happen"} {
			g.Expect(causeOf(checked(t, Checker{}, "never: [{tool: a, args: "+args+"}]", trace))).To(ContainSubstring(cause), "%s %s", schema, args)
		}
		g.Expect(causeOf(checked(t, Checker{}, "never: [{tool: a, args: {v: 8}}]", trace))).To(BeEmpty(), schema)
	}
}

func TestANeverAboutArgumentsThatNoCallCanHaveIsRed(t *testing.T) {
	trace := oneCall(t, `{"$ref": "#/$defs/Args", "$defs": {
		"Line": {"type": "object", "properties": {"sku": {"type": "string"}}},
		"Args": {"type": "object", "properties": {
			"id": {"type": "integer"}, "mode": {"enum": ["soft", "hard"]}, "any": {"anyOf": [{}, {"type": "null"}]},
			"line": {"anyOf": [{"$ref": "#/$defs/Line"}, {"type": "null"}]}, "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
			"extra": {"type": "object"}, "counts": {"type": "object", "additionalProperties": {"type": "integer"}}, "none": {"properties": {}}}}}}`, `{}`)
	for args, cause := range map[string]string{
		`{ib: 7}`:             `takes no argument "ib"`,
		`{line: {skew: x}}`:   `takes no argument "line.skew"`,
		`{lines: [{sk: x}]}`:  `takes no argument "lines.sk"`,
		`{lines: {sk: x}}`:    `takes no argument "lines.sk"`,
		`{none: {x: 1}}`:      `takes no argument "none.x"`,
		`{id: seven}`:         `cannot take "seven" as "id"`,
		`{id: [7, 8]}`:        `cannot take [7,8] as "id"`,
		`{id: {contain: 7}}`:  "is a matcher misspelt?",
		`{mode: hrad}`:        `it takes one of ["soft","hard"]`,
		`{counts: {x: many}}`: `cannot take "many" as "counts.x"`,
	} {
		NewWithT(t).Expect(causeOf(checked(t, Checker{}, "never: [{tool: a, args: "+args+"}]", trace))).To(ContainSubstring(cause))
	}
	for _, args := range []string{
		`{id: "7"}`, `{id: {matches: ^7}}`, `{mode: hard}`, `{any: {x: y}}`, `{any: word}`, `{line: {sku: x}}`, `{line: null}`,
		`{lines: [{sku: x}]}`, `{lines: {sku: x}}`, `{extra: {x: 1}}`, `{counts: {x: 1}}`,
	} {
		NewWithT(t).Expect(causeOf(checked(t, Checker{}, "never: [{tool: a, args: "+args+"}]", trace))).To(BeEmpty(), args)
	}
}

func TestANegativeCheckFindsItemsInsideAList(t *testing.T) {
	for _, c := range []struct {
		forbidden, given string
		found            bool
	}{
		{`[7]`, `[1, 7]`, true},
		{`[7, 1]`, `[1, 7]`, true},
		{`7`, `[1, 7]`, true},
		{`[8]`, `[1, 7]`, false},
		{`[7, 8]`, `[1, 7]`, false},
		{`[7, 7]`, `[1, 7]`, false},
		{`[]`, `[1]`, false},
		{`[]`, `[]`, true},
		{`{}`, `[{"a": 1}]`, false},
		{`[{who: ann}]`, `[{"who": "bo"}, {"who": "ann", "id": 2}]`, true},
		{`{who: ann}`, `[{"who": "bo"}, {"who": "ann"}]`, true},
		{`[{tags: [x]}]`, `[{"tags": []}, {"tags": ["y", "x"]}]`, true},
		{`[{contains: a}, ab]`, `["ab", "ac"]`, true},
		{`{matches: ^ann$}`, `["bo", "ann"]`, true},
		{`{not: {contains: ann}}`, `["bo", "ann"]`, false},
		{`{not: {json: [1]}}`, `[1, 7]`, true},
	} {
		trace := oneCall(t, `{}`, `{"v": `+c.given+`}`)
		text := string(trace.Steps[0].Args)
		trace.Answer = text
		trace.Steps[0].Result = text
		trace.Prompts = map[string][]string{"x": {"Go.", text}}
		subset := "{v: " + c.forbidden + "}"
		for _, expect := range []string{
			"never: [{tool: a, args: " + subset + "}]",
			"never: [{tool: a, result: {json: " + subset + "}}]",
			"steps: [{tool: a, times: 0, args: " + subset + "}]",
			"steps: [{tool: a, result: {not: {json: " + subset + "}}}]",
			"answer: {not: {json: " + subset + "}}",
			"prompts: {x: {not: {json: " + subset + "}}}",
		} {
			NewWithT(t).Expect(checked(t, Checker{}, expect, trace).Finding != nil).To(Equal(c.found), "%s of %s", expect, text)
		}
	}
}

func TestAForbiddenListIsFoundExactlyIfAllItsItemsAreThere(t *testing.T) {
	numbers := rapid.SliceOfN(rapid.IntRange(0, 3), 1, 5)
	property.Check(t, func(r *rapid.T) {
		forbidden, sent := numbers.Draw(r, "forbidden"), numbers.Draw(r, "sent")
		missing := slices.Clone(forbidden)
		for _, n := range sent {
			if i := slices.Index(missing, n); i >= 0 {
				missing = slices.Delete(missing, i, i+1)
			}
		}
		verdict := checked(t, Checker{}, "answer: {not: {json: "+format.JSON(forbidden)+"}}", Trace{Answer: format.JSON(sent)})
		NewWithT(r).Expect(verdict.Finding != nil).To(Equal(len(missing) == 0))
	})
}
