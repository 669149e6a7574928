package node

import (
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand follows Kubernetes: $(NAME) is replaced if known and otherwise kept, and $$ is one dollar.
func expand(text string, scopes ...map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		for _, scope := range scopes {
			if value, ok := scope[match[2:len(match)-1]]; ok {
				return value
			}
		}
		return match
	})
}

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
			env[variable.Name] = expand(variable.Value, env)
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
	return object.Data, nil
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
