package main

import (
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// complete offers fixed values for a flag.
func complete(cmd *cobra.Command, flag string, values ...string) {
	completeWith(cmd, flag, func() []string { return values })
}

// completeWith offers values that are found once the other flags are known.
func completeWith(cmd *cobra.Command, flag string, values func() []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return values(), cobra.ShellCompDirectiveNoFileComp
	}))
}

// completeKubeFlags offers nothing where the kubeconfig or the cluster cannot be read.
func completeKubeFlags(cmd *cobra.Command, kube *genericclioptions.ConfigFlags) {
	completeWith(cmd, "context", func() []string {
		config, _ := kube.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts))
	})
	completeWith(cmd, "namespace", func() (names []string) {
		config, err := restConfig(kube)
		if err != nil {
			return nil
		}
		config.Timeout = 2 * time.Second
		core, err := corev1client.NewForConfig(config)
		if err != nil {
			return nil
		}
		namespaces, _ := core.Namespaces().List(cmd.Context(), metav1.ListOptions{})
		for _, namespace := range namespaces.Items {
			names = append(names, namespace.Name)
		}
		return names
	})
}
