// Package oci reads container images from registries and archives, with no Docker.
// It gives an image's files to run a container in, or only its program.
package oci

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// maxBytes limits the content of an archive and of an image.
const maxBytes = 32 << 30

var here = v1.Platform{OS: runtime.GOOS, Architecture: runtime.GOARCH}

func begins(path string, magics ...string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 8))
	for _, magic := range magics {
		if bytes.HasPrefix(start, []byte(magic)) {
			return true
		}
	}
	return false
}

const elfMagic, machOMagic = "\x7fELF", "\xcf\xfa\xed\xfe"

// IsBinary is true for a source that is itself a program.
func IsBinary(source string) bool {
	return filepath.IsAbs(source) && begins(source, elfMagic, machOMagic, "#!")
}

// Check refuses a source that is plainly wrong, and uses no network. A source on disk has an absolute path.
func Check(source string) error {
	if IsBinary(source) {
		return checkRuns(source, source)
	} else if filepath.IsAbs(source) {
		return nil
	}
	// Without a tag, a mistyped path would be looked up on Docker Hub.
	if _, err := name.ParseReference(source); err != nil || !strings.Contains(filepath.Base(source), ":") {
		return fmt.Errorf("%q is no file, and no image reference with a tag or a digest", source)
	}
	return nil
}

// Program gives the command for a source. What it takes out of an image stays in the cache folder, by the image's digest.
func Program(ctx context.Context, source, cache string, progress io.Writer) ([]string, error) {
	if err := Check(source); err != nil || IsBinary(source) {
		return []string{source}, err
	}
	return PullProgram(ctx, source, cache, progress)
}

// PullProgram is Program for an image, whose reference needs no tag.
func PullProgram(ctx context.Context, source, cache string, progress io.Writer) ([]string, error) {
	return take(ctx, source, cache, progress, product[[]string]{
		suffix:   ".json",
		isWhole:  func(command []string) bool { return len(command) > 0 && checkRuns(command[0], "") == nil },
		takeFrom: func(image v1.Image) ([]string, error) { return entryPoint(image, source, cache) },
	})
}

// checkRuns refuses a program that this machine cannot start.
func checkRuns(path, shown string) error {
	if info, err := os.Stat(path); err != nil || info.Mode()&0o111 == 0 {
		return errors.Join(fmt.Errorf("%s is not executable; run chmod +x on it", shown), err)
	} else if begins(path, "#!") || runtime.GOOS == "darwin" && begins(path, machOMagic) {
		return nil
	}
	binary, err := elf.Open(path)
	if err != nil {
		return fmt.Errorf("%s is no program for %s; build it for that", shown, here)
	}
	defer binary.Close()
	if runtime.GOOS != "linux" || binary.Machine != map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH] {
		return fmt.Errorf("%s is built for the platform linux/%s, and this machine is %s; build it for that", shown, strings.ToLower(strings.TrimPrefix(binary.Machine.String(), "EM_")), here)
	}
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
			if _, err := os.Stat(string(bytes.TrimRight(loader, "\x00"))); err != nil {
				return fmt.Errorf("%s needs a loader that this machine lacks: %w; build it with CGO_ENABLED=0", shown, err)
			}
		}
	}
	return nil
}
