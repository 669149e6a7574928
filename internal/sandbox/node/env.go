package node

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// resolveEnv reads envFrom and then env. A later variable replaces an earlier one, and may refer to it as $(NAME).
func (c *container) resolveEnv() (map[string]string, error) {
	env := map[string]string{}
	for _, source := range c.EnvFrom {
		data, err := c.pod.envFrom(source)
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			env[source.Prefix+name] = value
		}
	}
	for _, variable := range c.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = isolation.Expand(variable.Value, env)
			continue
		}
		value, found, err := c.valueFrom(variable.ValueFrom)
		if err != nil {
			return nil, fmt.Errorf("variable %s: %w", variable.Name, err)
		}
		if found {
			env[variable.Name] = value
		}
	}
	return env, nil
}

func (p *pod) envFrom(source corev1.EnvFromSource) (map[string]string, error) {
	if ref := source.ConfigMapRef; ref != nil {
		return p.configMap(ref.Name, ref.Optional)
	}
	if ref := source.SecretRef; ref != nil {
		return p.secret(ref.Name, ref.Optional)
	}
	return nil, nil
}

// valueFrom finds nothing, and has no error, where an optional object or key is missing.
func (c *container) valueFrom(source *corev1.EnvVarSource) (value string, found bool, err error) {
	if ref := source.SecretKeyRef; ref != nil {
		data, err := c.pod.secret(ref.Name, ref.Optional)
		if err != nil {
			return "", false, err
		}
		return lookUp(data, ref.Key, ref.Optional, "Secret "+ref.Name)
	}
	if ref := source.ConfigMapKeyRef; ref != nil {
		data, err := c.pod.configMap(ref.Name, ref.Optional)
		if err != nil {
			return "", false, err
		}
		return lookUp(data, ref.Key, ref.Optional, "ConfigMap "+ref.Name)
	}
	value, err = c.pod.downward(source.FieldRef, source.ResourceFieldRef, c.Name)
	return value, err == nil, err
}

func lookUp(data map[string]string, key string, optional *bool, origin string) (value string, found bool, err error) {
	value, found = data[key]
	if !found && !isTrue(optional) {
		return "", false, fmt.Errorf("no key %s in %s", key, origin)
	}
	return value, found, nil
}

func (p *pod) configMap(name string, optional *bool) (map[string]string, error) {
	object, err := p.node.Client.ConfigMaps(p.Namespace).Get(p.alive, name, metav1.GetOptions{})
	if err != nil {
		return nil, unlessOptional(err, optional)
	}
	data := map[string]string{}
	maps.Copy(data, object.Data)
	for key, value := range object.BinaryData {
		data[key] = string(value)
	}
	return data, nil
}

func (p *pod) secret(name string, optional *bool) (map[string]string, error) {
	object, err := p.node.Client.Secrets(p.Namespace).Get(p.alive, name, metav1.GetOptions{})
	if err != nil {
		return nil, unlessOptional(err, optional)
	}
	data := map[string]string{}
	for key, value := range object.Data {
		data[key] = string(value)
	}
	return data, nil
}

func unlessOptional(err error, optional *bool) error {
	if apierrors.IsNotFound(err) && isTrue(optional) {
		return nil
	}
	return err
}

func isTrue(flag *bool) bool { return flag != nil && *flag }
