// Package program finds the program to run for a binary, an image archive or an image reference, with no Docker.
package program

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
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

const (
	pullTimeout = 10 * time.Minute
	// maxBytes limits an archive's content, and a program.
	maxBytes = 4 << 30
)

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

// Find gives the command for a source. What it takes out of an image stays in the cache folder, by the image's digest.
func Find(ctx context.Context, source, cache string, progress io.Writer) ([]string, error) {
	if err := errors.Join(Check(source), os.MkdirAll(cache, 0o755)); err != nil || IsBinary(source) {
		return []string{source}, err
	} else if !filepath.IsAbs(source) {
		return Pull(ctx, source, cache, progress)
	}
	scratch, err := os.MkdirTemp(cache, "archive-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	image, err := openArchive(source, scratch)
	if err != nil {
		return nil, fmt.Errorf("%s is no program, and no usable archive of docker save or of an OCI layout: %w", source, err)
	}
	return entryPoint(image, source, cache)
}

// Pull is Find for a reference. It uses the user's Docker credentials.
func Pull(ctx context.Context, source, cache string, progress io.Writer) ([]string, error) {
	reference, err := name.ParseReference(source)
	if err := errors.Join(err, os.MkdirAll(cache, 0o755)); err != nil {
		return nil, err
	}
	if digest, pinned := reference.(name.Digest); pinned {
		if command, found := cached(cache, digest.DigestStr()); found {
			return command, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	fmt.Fprintf(progress, "Looking up the image %s\n", source)
	found, err := remote.Get(reference, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithPlatform(here))
	if err != nil {
		return nil, fmt.Errorf("the image %s cannot be pulled: %w; check its name, and docker login for a private one", source, err)
	} else if command, known := cached(cache, found.Digest.String()); known {
		return command, nil
	}
	image, err := found.Image()
	if err != nil {
		return nil, fmt.Errorf("the image %s has nothing for %s: %w", source, here, err)
	}
	command, err := entryPoint(image, source, cache)
	if err == nil {
		err = remember(cache, found.Digest.String(), command)
	}
	return command, err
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
