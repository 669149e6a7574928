package node

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

func (c *container) resolveEnv() (map[string]string, error) {
	env := map[string]string{}
	for _, source := range c.EnvFrom {
		var data map[string]string
		var err error
		if ref := source.ConfigMapRef; ref != nil {
			data, err = c.pod.configMap(ref.Name, ref.Optional)
		} else if ref := source.SecretRef; ref != nil {
			data, err = c.pod.secret(ref.Name, ref.Optional)
		}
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
		} else if err := c.setFrom(env, variable.Name, variable.ValueFrom); err != nil {
			return nil, fmt.Errorf("variable %s: %w", variable.Name, err)
		}
	}
	return env, nil
}

func (c *container) setFrom(env map[string]string, name string, source *corev1.EnvVarSource) (err error) {
	var data map[string]string
	var key, origin string
	var optional *bool
	switch {
	case source.SecretKeyRef != nil:
		key, origin, optional = source.SecretKeyRef.Key, "Secret "+source.SecretKeyRef.Name, source.SecretKeyRef.Optional
		data, err = c.pod.secret(source.SecretKeyRef.Name, optional)
	case source.ConfigMapKeyRef != nil:
		key, origin, optional = source.ConfigMapKeyRef.Key, "ConfigMap "+source.ConfigMapKeyRef.Name, source.ConfigMapKeyRef.Optional
		data, err = c.pod.configMap(source.ConfigMapKeyRef.Name, optional)
	default:
		env[name], err = c.pod.downward(source.FieldRef, source.ResourceFieldRef, c.Name)
		return err
	}
	if value, found := data[key]; found {
		env[name] = value
	} else if err == nil && !isSet(optional) {
		return fmt.Errorf("no key %s in %s", key, origin)
	}
	return err
}

func (p *pod) configMap(name string, optional *bool) (map[string]string, error) {
	object, err := p.node.Client.CoreV1().ConfigMaps(p.Namespace).Get(p.alive, name, metav1.GetOptions{})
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
	object, err := p.node.Client.CoreV1().Secrets(p.Namespace).Get(p.alive, name, metav1.GetOptions{})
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
	if apierrors.IsNotFound(err) && isSet(optional) {
		return nil
	}
	return err
}

func isSet(flag *bool) bool { return flag != nil && *flag }
