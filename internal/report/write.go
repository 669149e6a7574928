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

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

//go:embed page
var page embed.FS

// Write saves run.json, junit.xml and report.html in dir. It replaces no file that the suite did not write.
func (r Run) Write(dir string) (problems error) {
	for name, render := range map[string]func() ([]byte, error){
		"run.json": func() ([]byte, error) { return json.MarshalIndent(r, "", " ") }, "junit.xml": r.junit, "report.html": r.html,
	} {
		content, err := render()
		if err = cmp.Or(err, checkOurs(dir, name)); err == nil {
			err = textfile.Write(filepath.Join(dir, name), content)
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
	summary, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = summary.WriteString(r.Markdown())
	return errors.Join(err, summary.Close())
}

// Begin replaces the reports in dir with red ones, so that a run which never ends leaves no earlier run's verdict.
func Begin(dir string) error {
	return Refused("this run has not finished: it is still going, or it was killed").Write(dir)
}

// Refused is the record of a run that came to no spec.
func Refused(problem string) Run {
	return Run{Version: FormatVersion, Started: time.Now(), Components: component.List{}, Problem: problem, Specs: []Spec{}}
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
