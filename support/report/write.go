package report

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

//go:embed page
var page embed.FS

// Write saves run.json, junit.xml and report.html in dir.
func (r Run) Write(dir string) (problems error) {
	for name, render := range map[string]func() ([]byte, error){
		"run.json": func() ([]byte, error) { return json.MarshalIndent(r, "", " ") }, "junit.xml": r.junit, "report.html": r.html,
	} {
		content, err := render()
		if err == nil {
			err = WriteFile(filepath.Join(dir, name), content)
		}
		problems = errors.Join(problems, err)
	}
	return problems
}

// Publish is Write, and adds to GitHub's job summary. It returns the console's text, which ends with the verdict.
func (r Run) Publish(dir string) (console string, err error) {
	if err = errors.Join(r.Write(dir), r.AddToJobSummary()); err != nil {
		r.Problem = cmp.Or(r.Problem, "the reports cannot be written: "+err.Error())
	} else {
		r.Notes = append(slices.Clip(r.Notes), "Report: "+filepath.Join(dir, "report.html"))
	}
	return r.Console(), err
}

// AddToJobSummary does nothing outside a GitHub job.
func (r Run) AddToJobSummary() error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	summary, _ := os.ReadFile(path) // earlier steps' text, if any
	return os.WriteFile(path, append(summary, r.Markdown()...), 0o644)
}

// Begin replaces the reports in dir with red ones, so that a run which never ends leaves no earlier run's verdict.
func Begin(dir string) error {
	return Refused("this run has not finished: it is still going, or it was killed").Write(dir)
}

// Refused is the record of a run that came to no spec.
func Refused(problem string) Run {
	return Run{Version: FormatVersion, Started: time.Now(), Components: component.List{}, Problem: problem, Specs: []Spec{}}
}

// WriteJSON is WriteFile for a value.
func WriteJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return WriteFile(path, text)
}

// WriteFile replaces a file in one step, so that two runs never leave a mixture.
func WriteFile(path string, content []byte) error { return writeFile(path, content, 0o644) }

// WritePrivateFile is WriteFile for one that only its owner may read.
func WritePrivateFile(path string, content []byte) error { return writeFile(path, content, 0o600) }

func writeFile(path string, content []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// html inlines the page's files. html/template escapes the run, so no text in it can end its script element.
func (r Run) html() ([]byte, error) {
	asset := func(name string) (string, error) {
		content, err := page.ReadFile("page/" + name)
		return string(content), err
	}
	document, err := template.New("report.html").Funcs(template.FuncMap{
		"style": func(name string) (template.CSS, error) {
			content, err := asset(name)
			return template.CSS(content), err
		},
		"script": func(name string) (template.JS, error) {
			content, err := asset(name)
			return template.JS(content), err
		},
	}).ParseFS(page, "page/report.html")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = document.Execute(&out, r)
	return out.Bytes(), err
}
