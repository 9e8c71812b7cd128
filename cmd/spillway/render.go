package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"spillway/internal/compiler"
	"spillway/internal/manifest"
	"spillway/internal/render/workload"
)

func newRenderCommand() *cobra.Command {
	var files fileFlags
	var output, key string
	images := workload.DefaultImages()
	cmd := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Print the objects that the operator would write",
		Long: `Print the objects that the operator would write for each ModelGateway in the
files. It needs no cluster, prints no Secret, and prints nothing if the policy
has an error. Warnings go to standard error.`,
		Example: `  # Everything, as YAML
  spillway render -f policy.yaml

  # What an edit would change
  diff <(git show HEAD:policy.yaml | spillway render -f -) <(spillway render -f policy.yaml)

  # One file of a gateway's ConfigMap
  spillway render -f policy/ --gateway claude --key envoy-routes.yaml`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output != "yaml" && output != "json" {
				return fmt.Errorf("--output must be yaml or json, not %q", output)
			}
			objects, err := renderObjects(cmd, &files, images, key != "")
			switch {
			case err != nil:
				return err
			case key != "":
				return manifest.WriteKey(cmd.OutOrStdout(), objects, key)
			case output == "json":
				return manifest.WriteJSON(cmd.OutOrStdout(), objects)
			}
			return manifest.WriteYAML(cmd.OutOrStdout(), objects)
		},
	}
	files.bindGateway(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "yaml", "yaml, or json for one List")
	cmd.Flags().StringVar(&key, "key", "", "print only this key of the gateway's ConfigMaps, such as config.yaml or settings.json")
	cmd.Flags().StringVar(&images.Gateway, "gateway-image", images.Gateway, "the image of the gateway container")
	cmd.Flags().StringVar(&images.Envoy, "envoy-image", images.Envoy, "the image of the Envoy container")
	complete(cmd, "output", "yaml", "json")
	cmd.MarkFlagsMutuallyExclusive("key", "output")
	return cmd
}

func renderObjects(cmd *cobra.Command, files *fileFlags, images workload.Images, onlyOne bool) ([]*unstructured.Unstructured, error) {
	set, err := files.load()
	if err != nil {
		return nil, err
	}
	gateways, err := set.Gateways(files.gateway)
	if onlyOne {
		_, err = set.Gateway(files.gateway)
	}
	if err != nil {
		return nil, err
	}
	var all []*unstructured.Unstructured
	for _, gateway := range gateways {
		result, err := compileStrictly(cmd, set, gateway)
		if err != nil {
			return nil, err
		}
		objects, err := compiler.Objects(gateway.Gateway, result, images)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}
