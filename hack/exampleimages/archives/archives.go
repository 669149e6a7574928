// Package archives builds the images that examples/library names, as docker save would write them.
//
// PostgreSQL, Redis and Python come from the tool cache, and the shell and libc from this machine.
// The images are laid out like the official ones and start as those do. They are for tests alone.
package archives

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// MapFile is the image map that Build writes. It names each archive from its own folder.
const MapFile = "images.yaml"

// stampFile says what a folder's archives were built from. It is written last.
const stampFile = ".inputs"

// An Archive is the file of one image.
type Archive struct {
	Repository string
	Tag        string
	File       string
}

// Name is the image's name in a manifest.
func (a Archive) Name() string { return a.Repository + ":" + a.Tag }

// The archives that Build writes.
var (
	Postgres = Archive{Repository: "postgres", Tag: "18", File: "postgres.tar"}
	Redis    = Archive{Repository: "redis", Tag: "7", File: "redis.tar"}
	Lending  = Archive{Repository: "registry.example/lending", Tag: "1", File: "lending.tar"}
)

var recipes = []struct {
	Archive
	build func(context.Context, inputs) (image, error)
}{
	{Postgres, postgresImage},
	{Redis, redisImage},
	{Lending, lendingImage},
}

// Build writes the archives and MapFile into dir, unless they are up to date. root is the repository's folder.
// Several processes may call it for one dir.
func Build(ctx context.Context, root, dir string, progress io.Writer) error {
	if runtime.GOOS != "linux" {
		return errors.New("the images take their shell and libc from this machine, so it must run Linux")
	}
	in, err := gather(ctx, root, progress)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	stamp := tools.Digest(fmt.Sprint(in))
	if upToDate(dir, stamp) {
		return nil
	}
	fmt.Fprintln(progress, "Building the example's images in", dir)
	if err := os.RemoveAll(filepath.Join(dir, stampFile)); err != nil {
		return err
	}
	if err := writeAll(ctx, in, dir); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, stampFile), []byte(stamp), 0o644)
}

func upToDate(dir, stamp string) bool {
	files := []string{MapFile}
	for _, recipe := range recipes {
		files = append(files, recipe.File)
	}
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
			return false
		}
	}
	last, err := os.ReadFile(filepath.Join(dir, stampFile))
	return err == nil && string(last) == stamp
}

func writeAll(ctx context.Context, in inputs, dir string) error {
	base, err := baseLayer(ctx)
	if err != nil {
		return err
	}
	imageMap := "images:\n"
	for _, recipe := range recipes {
		built, err := recipe.build(ctx, in)
		if err == nil {
			err = built.save(base, recipe.Name(), filepath.Join(dir, recipe.File))
		}
		if err != nil {
			return fmt.Errorf("building %s: %w", recipe.Name(), err)
		}
		imageMap += fmt.Sprintf("  - {match: %s, archive: %s}\n", recipe.Repository, recipe.File)
	}
	return os.WriteFile(filepath.Join(dir, MapFile), []byte(imageMap), 0o644)
}
