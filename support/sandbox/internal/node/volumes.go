package node

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// mounts maps a path inside the container to the local folder that stands for it.
type mounts map[string]string

// localPath rewrites a path under a mount, given alone or as --flag=path. Other text is kept.
func (m mounts) localPath(word string) string {
	flag, path := "", word
	if name, value, found := strings.Cut(word, "="); found && strings.HasPrefix(name, "-") {
		flag, path = name+"=", value
	}
	longest := ""
	for inside := range m {
		if (path == inside || strings.HasPrefix(path, inside+"/")) && len(inside) > len(longest) {
			longest = inside
		}
	}
	return flag + m[longest] + path[len(longest):]
}

func (c *container) mountVolumes() (mounts, error) {
	mounted := mounts{}
	for _, volume := range c.pod.Spec.Volumes {
		dir := filepath.Join(c.pod.dir, "volumes", volume.Name)
		var err error
		if claim := volume.PersistentVolumeClaim; claim != nil {
			dir, err = c.pod.bindClaim(claim.ClaimName)
		} else {
			err = c.pod.fill(dir, volume)
		}
		if err != nil {
			return nil, fmt.Errorf("volume %s: %w", volume.Name, err)
		}
		for _, mount := range c.VolumeMounts {
			if mount.Name == volume.Name {
				mounted[filepath.Clean(mount.MountPath)] = filepath.Join(dir, mount.SubPath)
			}
		}
	}
	return mounted, nil
}

func (p *pod) fill(dir string, volume corev1.Volume) (err error) {
	var files map[string]string
	var items []corev1.KeyToPath
	switch {
	case volume.ConfigMap != nil:
		files, err = p.configMap(volume.ConfigMap.Name, volume.ConfigMap.Optional)
		items = volume.ConfigMap.Items
	case volume.Secret != nil:
		files, err = p.secret(volume.Secret.SecretName, volume.Secret.Optional)
		items = volume.Secret.Items
	case volume.EmptyDir == nil:
		err = errors.New("the sandbox mounts only configMap, secret, emptyDir and persistentVolumeClaim volumes")
	}
	if err != nil {
		return err
	}
	if items == nil {
		for key := range files {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		path := filepath.Join(dir, item.Path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(files[item.Key]), 0o600)); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o700)
}
