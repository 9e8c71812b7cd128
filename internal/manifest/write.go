package manifest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// WriteYAML writes one document for each object.
func WriteYAML(w io.Writer, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		text, err := yaml.Marshal(object.Object)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "---\n%s", text); err != nil {
			return err
		}
	}
	return nil
}

// WriteJSON writes one List.
func WriteJSON(w io.Writer, objects []*unstructured.Unstructured) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string]any{"apiVersion": "v1", "kind": "List", "items": objects})
}

// WriteKey writes the value of a key of the ConfigMaps among objects.
func WriteKey(w io.Writer, objects []*unstructured.Unstructured, key string) error {
	values := map[string]string{}
	for _, object := range objects {
		data, _, err := unstructured.NestedStringMap(object.Object, "data")
		if err != nil {
			return err
		}
		maps.Copy(values, data)
	}
	value, ok := values[key]
	if !ok {
		return fmt.Errorf("the gateway has no key %q, only %s", key, strings.Join(slices.Sorted(maps.Keys(values)), ", "))
	}
	_, err := fmt.Fprintln(w, strings.TrimSuffix(value, "\n"))
	return err
}
