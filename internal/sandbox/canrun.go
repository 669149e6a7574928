package sandbox

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation/containers"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
)

// CanRun gives the reason why a sandbox with these options could not run a container's image, or nil. It pulls nothing.
func (o Options) CanRun(ctx context.Context, container corev1.Container) error {
	mapped, err := loadImageMap(o.ImageMap)
	if err != nil {
		return err
	}
	entry, isMapped := mapped.Find(container.Image)
	if isMapped && entry.Archive == "" || isBuiltIn(container.Image) {
		return nil
	}
	if o.Isolation != "" && o.Isolation != settings.Containers {
		return fmt.Errorf("the image %s needs --isolation=containers", container.Image)
	}
	if err := containers.Possible(); err != nil {
		return fmt.Errorf("the image %s needs a container: %w", container.Image, err)
	}
	if isMapped {
		return nil
	}
	if container.ImagePullPolicy == corev1.PullNever {
		return fmt.Errorf("the image %s has the imagePullPolicy Never", container.Image)
	}
	_, err = oci.LookUp(ctx, container.Image)
	return err
}

func isBuiltIn(reference string) bool {
	repository := images.Repository(reference)
	return slices.Contains(mappableBuiltIns, repository) || slices.ContainsFunc(extras, func(e extra) bool { return e.repository == repository })
}
