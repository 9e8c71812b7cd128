package kubelet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// data is the content of a ConfigMap or Secret by key, or of a volume by path.
type data = map[string][]byte

// allocatable is what a container with no limit is told that it has.
var allocatable = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("8Gi")}

func (c *container) environment() (map[string]string, error) {
	if len(c.spec.EnvFrom) > 0 {
		return nil, errors.New("envFrom is not supported")
	}
	env := map[string]string{}
	for _, v := range c.spec.Env {
		value, err := expand(v.Value, env), error(nil)
		if v.ValueFrom != nil {
			value, err = c.value(v.ValueFrom)
		}
		if err != nil {
			return nil, fmt.Errorf("env %s: %w", v.Name, err)
		}
		env[v.Name] = value
	}
	return env, nil
}

func (c *container) value(from *corev1.EnvVarSource) (string, error) {
	switch {
	case from.FieldRef != nil:
		return c.pod.field(from.FieldRef.FieldPath)
	case from.ResourceFieldRef != nil:
		return c.resourceField(from.ResourceFieldRef), nil
	case from.ConfigMapKeyRef != nil:
		values, err := c.pod.configMap(from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional)
		return string(values[from.ConfigMapKeyRef.Key]), err
	case from.SecretKeyRef != nil:
		values, err := c.pod.secret(from.SecretKeyRef.Name, from.SecretKeyRef.Optional)
		return string(values[from.SecretKeyRef.Key]), err
	}
	return "", errors.New("this source is not supported")
}

func (p *Pod) field(path string) (string, error) {
	object := p.object.Load()
	if kind, key, subscripted := strings.Cut(strings.TrimSuffix(path, "']"), "['"); subscripted {
		if kind == "metadata.labels" {
			return object.Labels[key], nil
		}
		return object.Annotations[key], nil
	}
	switch path {
	case "metadata.name":
		return p.Name, nil
	case "metadata.namespace":
		return p.Namespace, nil
	case "metadata.uid":
		return string(p.uid), nil
	case "spec.nodeName":
		return nodeName, nil
	case "spec.serviceAccountName":
		return object.Spec.ServiceAccountName, nil
	case "status.podIP":
		return p.IP.String(), nil
	}
	return "", fmt.Errorf("the field %s is not supported", path)
}

func (c *container) resourceField(ref *corev1.ResourceFieldSelector) string {
	resources := c.pod.container(cmp.Or(ref.ContainerName, c.spec.Name)).spec.Resources
	kind, name, _ := strings.Cut(ref.Resource, ".")
	amounts := resources.Requests
	if kind == "limits" {
		amounts = allocatable.DeepCopy()
		maps.Copy(amounts, resources.Limits)
	}
	amount, divisor := amounts[corev1.ResourceName(name)], cmp.Or(ref.Divisor.MilliValue(), 1000)
	return strconv.FormatInt((amount.MilliValue()+divisor-1)/divisor, 10)
}

func (p *Pod) configMap(name string, optional *bool) (data, error) {
	object, err := p.kubelet.client.CoreV1().ConfigMaps(p.Namespace).Get(p.alive, name, metav1.GetOptions{})
	if err != nil {
		return nil, excuse(err, optional)
	}
	values := data{}
	maps.Copy(values, object.BinaryData)
	for key, value := range object.Data {
		values[key] = []byte(value)
	}
	return values, nil
}

func (p *Pod) secret(name string, optional *bool) (data, error) {
	object, err := p.kubelet.client.CoreV1().Secrets(p.Namespace).Get(p.alive, name, metav1.GetOptions{})
	if err != nil {
		return nil, excuse(err, optional)
	}
	return object.Data, nil
}

// excuse forgives the absence of an optional object.
func excuse(err error, optional *bool) error {
	if apierrors.IsNotFound(err) && optional != nil && *optional {
		return nil
	}
	return err
}
