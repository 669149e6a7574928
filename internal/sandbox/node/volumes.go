package node

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// mountVolumes fills all the pod's volumes, and lists where this container has them.
func (c *container) mountVolumes(env map[string]string) ([]isolation.Mount, error) {
	var mounts []isolation.Mount
	for _, volume := range c.pod.Spec.Volumes {
		dir, err := c.pod.fillVolume(volume)
		if err != nil {
			return nil, fmt.Errorf("volume %s: %w", volume.Name, err)
		}
		for _, mount := range c.VolumeMounts {
			if mount.Name != volume.Name {
				continue
			}
			source, err := mountSource(dir, mount, env)
			if err != nil {
				return nil, fmt.Errorf("volume %s: %w", volume.Name, err)
			}
			readOnly := mount.ReadOnly || projections(volume) != nil
			mounts = append(mounts, isolation.Mount{Source: source, Path: filepath.Join("/", mount.MountPath), ReadOnly: readOnly})
		}
	}
	return mounts, nil
}

// mountSource gives the part of a volume's folder that is mounted. A subPath that does not exist is made a folder.
func mountSource(dir string, mount corev1.VolumeMount, env map[string]string) (string, error) {
	subPath := filepath.Join(mount.SubPath, isolation.Expand(mount.SubPathExpr, env)) // the API allows only one of the two
	if subPath != "" && !filepath.IsLocal(subPath) {
		return "", fmt.Errorf("the subPath %s leaves it", subPath)
	}
	source := filepath.Join(dir, subPath)
	if _, err := os.Stat(source); err == nil {
		return source, nil
	}
	return source, os.MkdirAll(source, 0o755)
}

// fillVolume gives the folder that stands for it.
func (p *pod) fillVolume(volume corev1.Volume) (string, error) {
	if claim := volume.PersistentVolumeClaim; claim != nil {
		return p.bindClaim(claim.ClaimName)
	}
	into := folder{dir: filepath.Join(p.dir, "volumes", volume.Name), defaultMode: defaultModeOf(volume)}
	if err := os.MkdirAll(into.dir, 0o700); err != nil {
		return "", err
	}
	var problems []error
	for _, source := range projections(volume) {
		problems = append(problems, p.project(into, source))
	}
	return into.dir, errors.Join(problems...)
}

// defaultModeOf is nil for a volume that the API does not fill.
func defaultModeOf(volume corev1.Volume) *int32 {
	switch {
	case volume.Projected != nil:
		return volume.Projected.DefaultMode
	case volume.DownwardAPI != nil:
		return volume.DownwardAPI.DefaultMode
	case volume.ConfigMap != nil:
		return volume.ConfigMap.DefaultMode
	case volume.Secret != nil:
		return volume.Secret.DefaultMode
	}
	return nil
}

// projections reads any volume that the API fills as a projected one. It is nil for other kinds.
func projections(volume corev1.Volume) []corev1.VolumeProjection {
	switch {
	case volume.Projected != nil:
		return volume.Projected.Sources
	case volume.DownwardAPI != nil:
		return []corev1.VolumeProjection{{DownwardAPI: &corev1.DownwardAPIProjection{Items: volume.DownwardAPI.Items}}}
	case volume.ConfigMap != nil:
		source := volume.ConfigMap
		return []corev1.VolumeProjection{{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: source.LocalObjectReference, Items: source.Items, Optional: source.Optional,
		}}}
	case volume.Secret != nil:
		source := volume.Secret
		return []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: source.SecretName}, Items: source.Items, Optional: source.Optional,
		}}}
	}
	return nil
}

// project writes the files of one source.
func (p *pod) project(into folder, source corev1.VolumeProjection) error {
	switch {
	case source.ServiceAccountToken != nil:
		return p.projectToken(into, source.ServiceAccountToken)
	case source.ConfigMap != nil:
		data, err := p.configMap(source.ConfigMap.Name, source.ConfigMap.Optional)
		if err != nil {
			return err
		}
		return into.writeKeys(data, source.ConfigMap.Items, source.ConfigMap.Optional)
	case source.Secret != nil:
		data, err := p.secret(source.Secret.Name, source.Secret.Optional)
		if err != nil {
			return err
		}
		return into.writeKeys(data, source.Secret.Items, source.Secret.Optional)
	}
	for _, item := range source.DownwardAPI.Items {
		value, err := p.downward(item.FieldRef, item.ResourceFieldRef, "")
		if err != nil {
			return err
		}
		if err := into.write(item.Path, value, item.Mode); err != nil {
			return err
		}
	}
	return nil
}

// A folder is a volume that is being filled.
type folder struct {
	dir         string
	defaultMode *int32
}

// writeKeys writes the keys that items list, or else all of them.
func (f folder) writeKeys(data map[string]string, items []corev1.KeyToPath, optional *bool) error {
	if items == nil {
		for key := range data {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		value, found := data[item.Key]
		if !found && isTrue(optional) {
			continue
		}
		if !found {
			return fmt.Errorf("its source has no key %s", item.Key)
		}
		if err := f.write(item.Path, value, item.Mode); err != nil {
			return err
		}
	}
	return nil
}

// write replaces a file in one step, since a process may be reading it.
func (f folder) write(name, content string, mode *int32) error {
	path := filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new")
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	readable := os.FileMode(*cmp.Or(mode, f.defaultMode)) | 0o400 // the pod's user owns it, in place of fsGroup
	return errors.Join(err, file.Chmod(readable), file.Close(), os.Rename(file.Name(), path))
}

// projectToken keeps the token fresh for as long as the pod lives.
func (p *pod) projectToken(into folder, source *corev1.ServiceAccountTokenProjection) error {
	if _, err := os.Stat(filepath.Join(into.dir, source.Path)); err == nil {
		return nil // from an earlier start
	}
	request := authenticationv1.TokenRequestSpec{ExpirationSeconds: source.ExpirationSeconds}
	if source.Audience != "" {
		request.Audiences = []string{source.Audience}
	}
	renew := func() error {
		token, err := p.token(request)
		if err != nil {
			return err
		}
		return into.write(source.Path, token, nil)
	}
	if err := renew(); err != nil {
		return err
	}
	lifetime := time.Duration(*source.ExpirationSeconds) * time.Second
	go func() {
		for pause(p.alive, lifetime/4) {
			_ = renew() // the old token outlasts two more tries
		}
	}()
	return nil
}
