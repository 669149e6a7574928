package write

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kaos-acceptance/kaos-acceptance/docs"
)

// SchemaFile lies beside a scenario, for an editor. It is hidden, so that no search for manifests reads it.
const SchemaFile = ".scenario.schema.json"

// Schema saves SchemaFile in a folder. It never replaces a file.
func Schema(folder string) error {
	path := filepath.Join(folder, SchemaFile)
	if present, _ := os.ReadFile(path); bytes.Equal(present, docs.ScenarioSchema) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is not this version's schema, and was left as it is; kaos-acceptance schema prints the right one", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(docs.ScenarioSchema)
	return errors.Join(err, file.Close())
}
