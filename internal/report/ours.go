package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

const headBytes = 4096

// beginnings tell the suite's reports from another program's files of the same names.
var beginnings = map[string]*regexp.Regexp{
	"junit.xml":   regexp.MustCompile(`<testsuites name="kaos-acceptance"`),
	"report.html": regexp.MustCompile(`<title>KAOS acceptance</title>`),
	"run.json":    regexp.MustCompile(`^\{\n "version": \d+,\n "id": "[^"]*",\n "target": `),
}

// CheckFolder refuses a folder in which the reports would replace files that the suite did not write.
func CheckFolder(dir string) error {
	return errors.Join(checkOurs(dir, "run.json"), checkOurs(dir, "junit.xml"), checkOurs(dir, "report.html"))
}

func checkOurs(dir, name string) error {
	path := filepath.Join(dir, name)
	info, err := os.Stat(path)
	if err != nil { // there is none, or writing it will say what is wrong
		return nil
	}
	if info.Mode().IsRegular() && isOurs(path, info) {
		return nil
	}
	return fmt.Errorf("%s is no report of this suite, and would be replaced; move it, or name another folder", path)
}

func isOurs(path string, info fs.FileInfo) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headBytes)) // what cannot be read matches nothing
	if info.Size() == 0 || beginnings[filepath.Base(path)].Match(head) {
		return true
	}
	_, err = Read(path) // another program may have laid a run.json out anew
	return err == nil
}
