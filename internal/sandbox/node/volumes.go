package node

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

func (c *container) mountVolumes(env map[string]string) (mounts, error) {
	mounted := mounts{}
	for _, volume := range c.pod.Spec.Volumes {
		dir := filepath.Join(c.pod.dir, "volumes", volume.Name)
		var err error
		if claim := volume.PersistentVolumeClaim; claim != nil {
			dir, err = c.pod.bindClaim(claim.ClaimName)
		} else {
			err = os.MkdirAll(dir, 0o700)
			for _, source := range projections(volume) {
				err = errors.Join(err, c.pod.project(dir, source))
			}
		}
		if err != nil {
			return nil, fmt.Errorf("volume %s: %w", volume.Name, err)
		}
		for _, mount := range c.VolumeMounts {
			if mount.Name == volume.Name {
				mounted[filepath.Clean(mount.MountPath)] = filepath.Join(dir, mount.SubPath, expand(mount.SubPathExpr, env))
			}
		}
	}
	return mounted, nil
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

func (p *pod) project(dir string, source corev1.VolumeProjection) (err error) {
	switch {
	case source.ServiceAccountToken != nil:
		return p.projectToken(dir, source.ServiceAccountToken)
	case source.ConfigMap != nil:
		data, err := p.configMap(source.ConfigMap.Name, source.ConfigMap.Optional)
		return errors.Join(err, writeKeys(dir, data, source.ConfigMap.Items, err != nil || isSet(source.ConfigMap.Optional)))
	case source.Secret != nil:
		data, err := p.secret(source.Secret.Name, source.Secret.Optional)
		return errors.Join(err, writeKeys(dir, data, source.Secret.Items, err != nil || isSet(source.Secret.Optional)))
	}
	for _, item := range source.DownwardAPI.Items {
		value, problem := p.downward(item.FieldRef, item.ResourceFieldRef, "")
		err = errors.Join(err, problem, writeFile(filepath.Join(dir, item.Path), value))
	}
	return err
}

func writeKeys(dir string, data map[string]string, items []corev1.KeyToPath, mayLack bool) (err error) {
	if items == nil {
		for key := range data {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	for _, item := range items {
		if value, found := data[item.Key]; found {
			err = errors.Join(err, writeFile(filepath.Join(dir, item.Path), value))
		} else if !mayLack {
			return fmt.Errorf("its source has no key %s", item.Key)
		}
	}
	return err
}

// writeFile replaces a file in one step, since a process may be reading it.
func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new")
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close(), os.Rename(file.Name(), path))
}

// projectToken keeps the token fresh for as long as the pod lives.
func (p *pod) projectToken(dir string, source *corev1.ServiceAccountTokenProjection) error {
	path := filepath.Join(dir, source.Path)
	if _, err := os.Stat(path); err == nil {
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
		return writeFile(path, token)
	}
	if err := renew(); err != nil {
		return err
	}
	go func() {
		for pause(p.alive, time.Duration(*source.ExpirationSeconds)*time.Second/4) {
			_ = renew() // the old token outlasts two more tries
		}
	}()
	return nil
}

func (p *pod) token(request authenticationv1.TokenRequestSpec) (string, error) {
	accounts := p.node.Client.CoreV1().ServiceAccounts(p.Namespace)
	token, err := accounts.CreateToken(p.alive, p.account(), &authenticationv1.TokenRequest{Spec: request}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return token.Status.Token, nil
}
