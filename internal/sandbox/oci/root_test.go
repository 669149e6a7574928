package oci

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
)

func withLayer(image v1.Image, headers ...tar.Header) v1.Image {
	var layer bytes.Buffer
	files := tar.NewWriter(&layer)
	for _, header := range headers {
		_ = files.WriteHeader(&header)
	}
	_ = files.Close()
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(layer.Bytes())), nil }
	return must(mutate.AppendLayers(image, must(tarball.LayerFromOpener(open))))
}

func TestAnImageIsUnpackedAsItsLayersLeaveIt(t *testing.T) {
	g := NewWithT(t)
	image := withLayer(
		imageOf(here, v1.Config{Volumes: map[string]struct{}{"/data/": {}}}, "bin/kept", "bin/deleted", "old/file"),
		tar.Header{Name: "bin/.wh.deleted"},
		tar.Header{Name: "old/.wh..wh..opq"},
		tar.Header{Name: "bin/twin", Typeflag: tar.TypeLink, Linkname: "bin/kept"},
		tar.Header{Name: "data", Typeflag: tar.TypeDir, Uid: 999, Mode: 0o500},
	)
	root, err := Unpack(t.Context(), saved(t, image), t.TempDir(), io.Discard)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(filepath.Glob(root.Dir + "/*/*")).To(ConsistOf(root.Dir+"/bin/kept", root.Dir+"/bin/twin"))
	g.Expect(os.ReadFile(root.Dir + "/bin/twin")).To(BeEquivalentTo(script))
	g.Expect(root.DataOwner).To(Equal(999))
}

func TestNoLinkLeadsAFileOutOfItsImage(t *testing.T) {
	g, outside := NewWithT(t), t.TempDir()
	image := imageOf(here, v1.Config{}, "way -> "+outside, "way/file", "way/link -> /anywhere")
	_, _ = Unpack(t.Context(), saved(t, image), t.TempDir(), io.Discard) // it may be refused
	g.Expect(os.ReadDir(outside)).To(BeEmpty())
}

func TestAnExamplesRegistryIsNotAsked(t *testing.T) {
	for _, reference := range []string{"registry.example/pay:1", "example.invalid/crm", "registry.example.com:5000/a:1"} {
		NewWithT(t).Expect(LookUp(t.Context(), reference)).Error().To(MatchError(ContainSubstring("only an example's name")))
	}
}
