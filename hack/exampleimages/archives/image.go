package archives

import (
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// An image is what a Dockerfile adds to its base.
type image struct {
	config v1.Config
	layers []*layer
}

func (i image) save(base v1.Layer, imageName, file string) error {
	tag, err := name.NewTag(imageName)
	if err != nil {
		return err
	}
	layers := []v1.Layer{base}
	for _, l := range i.layers {
		packed, err := l.pack()
		if err != nil {
			return err
		}
		layers = append(layers, packed)
	}
	configured, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: runtime.GOARCH,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       i.config,
	})
	if err != nil {
		return err
	}
	whole, err := mutate.AppendLayers(configured, layers...)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(file, tag, whole)
}
