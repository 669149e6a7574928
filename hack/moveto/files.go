package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	pinsFolder = "internal/tools/pins"
	listFile   = "internal/report/known/known-failures.yaml"
)

// defaults are the files that name the newest release, each with the text that stands before it.
var defaults = map[string]string{
	"support/component/component.go": `return "`,
	"hack/kind/lib.sh":               "KAOS_VERSION:=",
	".github/workflows/kind.yaml":    "default: ",
}

// kaosRequirement is one of KAOS's own packages, on the first line of a list of pins.
var kaosRequirement = regexp.MustCompile(`\b((?:pydantic-ai-server|kaos-[a-z]+)(?:\[\w+\])?==)\S+`)

// raiseDefaults gives their files' new contents.
func (m move) raiseDefaults() (map[string][]byte, error) {
	edited := map[string][]byte{}
	for file, before := range defaults {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if bytes.Count(text, []byte(before+m.from)) != 1 {
			return nil, fmt.Errorf("%s must have %q once; mend it, or the defaults in hack/moveto", file, before+m.from)
		}
		edited[file] = bytes.Replace(text, []byte(before+m.from), []byte(before+m.to), 1)
	}
	return edited, nil
}

// pin resolves each list that asks for a package of KAOS's again. If one cannot be, all stay as they were.
func (m move) pin() error {
	lists, _ := filepath.Glob(pinsFolder + "/*.pypi.txt") // the pattern is valid
	original, edited := map[string][]byte{}, map[string][]byte{}
	var names []string
	for _, file := range lists {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if head, rest, _ := strings.Cut(string(text), "\n"); kaosRequirement.MatchString(head) {
			original[file] = text
			edited[file] = []byte(kaosRequirement.ReplaceAllString(head, "${1}"+m.to) + "\n" + rest)
			names = append(names, filepath.Base(file))
		}
	}
	err := writeAll(edited)
	if err == nil {
		err = m.command(pinsFolder+"/refresh.sh", names...)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("nothing has changed, since the packages of KAOS %s cannot be resolved: %w", m.to, err), writeAll(original))
	}
	return nil
}

// writeAll replaces files that exist, which keep their modes.
func writeAll(contents map[string][]byte) (problems error) {
	for file, content := range contents {
		problems = errors.Join(problems, os.WriteFile(file, content, 0o644))
	}
	return problems
}
