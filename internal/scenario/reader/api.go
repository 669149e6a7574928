package reader

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// readAPI makes a step of every request to an outside API. Only its arguments can be in doubt.
func (r *reading) readAPI(x Exchange) {
	e := newEvent(x)
	e.Name = x.Method + " " + x.Path
	e.status = x.Status
	r.events = append(r.events, e)
	if err := e.readArguments(x); err != nil {
		e.argsUnread = fmt.Sprintf("the arguments of %s to %s were not understood: %s", x, x.To, err)
	}
	if x.State == Open {
		return
	}
	switch text, err := x.Reply.text(); {
	case err != nil:
		e.end(x, checker.Unknown, Result{})
	case x.isRefused():
		e.end(x, checker.Errored, Result{Text: string(text)})
	default:
		e.end(x, checker.Returned, Result{Text: string(text)})
	}
}

// whyUnanswered tells a wrong path from a route that had nothing for this request.
func whyUnanswered(e Event, routes []string) string {
	path, _, _ := strings.Cut(e.Name, "?")
	if slices.Contains(routes, path) {
		return fmt.Sprintf("%s got %s, and its route has no entry left that fits; see each entry's when and times", e.To, e.Name)
	}
	return fmt.Sprintf("%s got %s, and has no route for it. Its routes are %q", e.To, e.Name, routes)
}

// readArguments joins the query with the JSON body or the form.
func (e *Event) readArguments(x Exchange) error {
	_, query, _ := strings.Cut(x.Path, "?")
	values, queryErr := parseQuery(query)
	body, err := x.Request.body()
	value, isJSON := format.ParseJSON(string(body))
	if err == nil && len(body) > 0 && !isJSON {
		err = addForm(values, x.Request, body)
	}
	arguments := argumentsOf(values)
	object, isObject := value.(fields)
	switch {
	case len(arguments) == 0 && (isJSON || err != nil):
		e.Args = string(body)
	case isObject:
		e.Args = format.JSON(merged(arguments, object))
		e.otherArgs = format.JSON(merged(object, arguments))
	case len(arguments) > 0:
		e.Args = format.JSON(arguments)
	}
	return cmp.Or(queryErr, err)
}

func merged(first, second fields) fields {
	both := maps.Clone(first)
	maps.Copy(both, second)
	return both
}

// parseQuery takes a semicolon for a letter like any other, as servers do.
func parseQuery(query string) (url.Values, error) {
	return url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
}

// argumentsOf gives a repeated key the list of its values.
func argumentsOf(values url.Values) fields {
	arguments := fields{}
	for key, items := range values {
		arguments[key] = items
		if len(items) == 1 {
			arguments[key] = items[0]
		}
	}
	return arguments
}

func addForm(values url.Values, request Message, body []byte) error {
	switch name, parameters := request.mediaType(); name {
	case "application/x-www-form-urlencoded":
		form, err := parseQuery(string(body))
		for key, items := range form {
			values[key] = append(values[key], items...)
		}
		return err
	case "multipart/form-data":
		return addParts(values, multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	default:
		return fmt.Errorf("its body, of the type %q, is neither JSON nor a form", name)
	}
}

func addParts(values url.Values, parts *multipart.Reader) error {
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one means that the body was cut
			return nil
		}
		if err != nil {
			return errors.New("its form is malformed")
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		values.Add(part.FormName(), string(value))
	}
}
