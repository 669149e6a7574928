// Command image writes a container image that holds one program, as docker save would.
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func main() {
	if len(os.Args) != 5 {
		fmt.Fprintln(os.Stderr, "usage: image PROGRAM ARCHITECTURE VERSION ARCHIVE")
		os.Exit(2)
	} else if err := write(os.Args[1], os.Args[2], os.Args[3], os.Args[4]); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
	fmt.Println(os.Args[4])
}

func write(program, architecture, version, archive string) error {
	content, readErr := os.ReadFile(program)
	tag, tagErr := name.NewTag("kaos-acceptance:" + version)
	var packed bytes.Buffer
	files := tar.NewWriter(&packed)
	dirErr := files.WriteHeader(&tar.Header{Name: "tmp/", Typeflag: tar.TypeDir, Mode: 0o1777})
	headerErr := files.WriteHeader(&tar.Header{Name: "kaos-acceptance", Mode: 0o755, Size: int64(len(content))})
	_, writeErr := files.Write(content)
	if err := errors.Join(readErr, tagErr, dirErr, headerErr, writeErr, files.Close()); err != nil {
		return err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }, tarball.WithCompressedCaching)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		Entrypoint: []string{"/kaos-acceptance"}, User: "65532:65532", WorkingDir: "/tmp", Env: []string{"HOME=/tmp", "E2E_INTERNAL_IMAGE=1"},
	}})
	if err == nil {
		image, err = mutate.AppendLayers(image, layer)
	}
	if err != nil {
		return err
	}
	return tarball.WriteToFile(archive, tag, image)
}
