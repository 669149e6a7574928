package sandbox

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
)

// findImage looks a container's image up in the maps, and pulls one that is in none.
func (s *Sandbox) findImage(namespace string, container corev1.Container) (images.Image, error) {
	image, mapped := s.images.With(s.grants.of(namespace).images).Find(container.Image)
	switch {
	case isOperator(namespace, container) && (*s.operator.Load() != nil || !mapped && s.options.KAOS != ""):
		return s.findOperator(container)
	case image.Prepare != nil:
		return image.Prepare()
	case mapped && image.Archive == "":
		return image, nil
	}
	source := image.Archive
	if !mapped {
		source = container.Image
	}
	root, err := s.unpack(namespace, source, container.ImagePullPolicy == corev1.PullNever && !mapped)
	if err != nil {
		entry := images.Repository(container.Image)
		return image, fmt.Errorf("%w\nAn entry under \"images\" in the file that E2E_IMAGE_MAP names runs it another way: "+
			"{match: %s, command: [...]}, or with containers {match: %[2]s, archive: FILE}", err, entry)
	}
	image.Root = &root
	return image, nil
}

// unpack reads an image once for each grant, so that a scenario's pods all run the same one.
func (s *Sandbox) unpack(namespace, source string, neverPull bool) (oci.Root, error) {
	if err := s.NeedsContainers(); err != nil {
		return oci.Root{}, fmt.Errorf("the image %s needs a container: %w", source, err)
	}
	if neverPull {
		return oci.Root{}, fmt.Errorf("the image %s has the imagePullPolicy Never", source)
	}
	return s.grants.of(namespace).once(source, func() (oci.Root, error) {
		return oci.Unpack(s.life, source, s.found.cache.Path("images"), s.options.Progress)
	})
}
