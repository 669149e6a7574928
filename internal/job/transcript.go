package job

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// A transcript takes each line of the Job's log once, over any number of connections.
//
// The kubelet serves only the newest file of a log that it has rotated, so a line's number says nothing.
// Nor do times always rise. A line is known by its time and text together, and by how often those have come.
type transcript struct {
	out io.Writer
	// folder is where the reports go on this machine.
	folder string

	seen    tally
	reports bytes.Buffer
	// ended is true once the log's last line has come.
	ended bool
}

type tally map[[sha256.Size]byte]int

// read takes a log whose lines begin with their times, until it breaks off or ends. It leaves half a line to the next connection.
func (t *transcript) read(log io.Reader) error {
	lines, here := bufio.NewReader(log), tally{}
	for !t.ended {
		stamped, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		id := sha256.Sum256([]byte(stamped))
		if t.seen == nil {
			t.seen = tally{}
		} else if len(here) == 0 && t.seen[id] == 0 {
			fmt.Fprintln(t.out, "The node rotated the log while the connection was lost, so lines may be missing here.")
		}
		here[id]++
		if here[id] > t.seen[id] {
			t.seen[id]++
			_, line, _ := strings.Cut(stamped, " ")
			t.take(line)
		}
	}
	return nil
}

func (t *transcript) take(line string) {
	encoded, isReports := strings.CutPrefix(line, reportsPrefix)
	part, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case line == endLine+"\n":
		t.ended = true
	case isReports && err == nil:
		t.reports.Write(part)
	default:
		fmt.Fprint(t.out, report.Printable(strings.ReplaceAll(line, artifacts, checkout.Short(t.folder))))
	}
}

// save writes no report unless all are whole, so that no green run.json stands beside an error.
func (t *transcript) save() error {
	files, err := unzip(t.reports.Bytes())
	if err != nil {
		return fmt.Errorf("the Job's reports did not arrive whole: %w; the node may have rotated them out of the log, so run fewer specs in one Job", err)
	}
	for name, content := range files {
		if err := textfile.Write(filepath.Join(t.folder, name), content); err != nil {
			return err
		}
	}
	return nil
}

func unzip(data []byte) (map[string][]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	return files, fs.WalkDir(archive, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(archive, name)
		}
		return err
	})
}
