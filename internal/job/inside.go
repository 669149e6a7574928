package job

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

// The pod's log ends with its reports, as a zip file in base64. So they need no pod that waits, and no right to enter one.
const (
	reportsPrefix = "reports: "
	endLine       = "end of the reports"
	lineBytes     = 3000
)

// Inside is the Job's own program.
func Inside(ctx context.Context, version string, out io.Writer) error {
	var in input
	packed, err := os.ReadFile(path.Join(inputFolder, inputFile))
	if err != nil {
		return run.BadInput(fmt.Errorf("this command is for the pod that job starts: %w", err))
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = gob.NewDecoder(unzipped).Decode(&in)
	}
	if err != nil {
		return run.BadInput(fmt.Errorf("the image has version %s, and cannot read the input of version %s: %w; use the command's own image", version, in.Version, err))
	} else if in.Version != version {
		fmt.Fprintf(out, "Warning: the image has version %s, and the command %s\n", version, in.Version)
	}
	record, err := run.Do(ctx, in.Request, out)
	if err != nil && !errors.Is(err, run.ErrRed) {
		fmt.Fprint(out, run.Refuse(artifacts, err).Console())
	}
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	if err := errors.Join(files.AddFS(os.DirFS(artifacts)), files.Close()); err != nil {
		return err
	}
	for line := range slices.Chunk(archive.Bytes(), lineBytes) {
		fmt.Fprintln(out, reportsPrefix+base64.StdEncoding.EncodeToString(line))
	}
	fmt.Fprintln(out, endLine)
	if !record.Green() && !record.DryRun {
		return run.ErrRed
	}
	return nil
}
