package oci

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const maxIndexDepth = 8

// openArchive reads an OCI layout, as a folder or a tar file, or the output of docker save. The image needs scratch until it has been read.
func openArchive(source, scratch string) (v1.Image, error) {
	open := func() (io.ReadCloser, error) {
		file, err := os.Open(source)
		if err != nil || !begins(source, "\x1f\x8b") {
			return file, err
		}
		unzipped, err := gzip.NewReader(file)
		return struct {
			io.Reader
			io.Closer
		}{unzipped, file}, err
	}
	dir := source
	if info, err := os.Stat(source); err != nil {
		return nil, err
	} else if !info.IsDir() {
		if _, err := tarball.LoadManifest(open); err == nil {
			return tarball.Image(open, nil)
		} else if err := unpack(open, scratch); err != nil {
			return nil, err
		}
		dir = scratch
	}
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, errors.New("it has neither manifest.json nor index.json")
	}
	found, err := imagesIn(index, maxIndexDepth)
	if err == nil && len(found) != 1 {
		return nil, fmt.Errorf("it has %d images for the platform %s; save exactly one", len(found), here)
	} else if err != nil {
		return nil, err
	}
	return found[0], nil
}

func unpack(open tarball.Opener, dir string) error {
	archive, err := open()
	if err != nil {
		return err
	}
	defer archive.Close()
	for files, size := tar.NewReader(archive), int64(0); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch size += header.Size; {
		case size > maxBytes:
			return fmt.Errorf("it holds more than %d GiB", maxBytes>>30)
		case !filepath.IsLocal(header.Name):
			return fmt.Errorf("the path %q leaves the archive", header.Name)
		case header.Typeflag == tar.TypeReg:
			if err := writeFile(filepath.Join(dir, header.Name), files); err != nil {
				return err
			}
		}
	}
}

// imagesIn leaves out those that an index marks as another platform's.
func imagesIn(index v1.ImageIndex, depth int) (found []v1.Image, err error) {
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	seen := map[v1.Hash]bool{}
	for _, entry := range manifest.Manifests {
		switch {
		case seen[entry.Digest] || entry.Platform != nil && !entry.Platform.Satisfies(here):
		case entry.MediaType.IsImage():
			image, err := index.Image(entry.Digest)
			if err != nil {
				return nil, err
			}
			found = append(found, image)
		case entry.MediaType.IsIndex() && depth > 0:
			inner, err := index.ImageIndex(entry.Digest)
			if err != nil {
				return nil, err
			}
			more, err := imagesIn(inner, depth-1)
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
		seen[entry.Digest] = true
	}
	return found, nil
}

func writeFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
