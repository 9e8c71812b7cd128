package install_test

import (
	"context"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"spillway/test/support/tools"
)

// The example's objects, as kubectl names them.
const (
	theProvider = "modelprovider/anthropic"
	theGateway  = "modelgateway/claude"
	theChain    = "fallbackchain/opus"
)

// examplePolicy returns the manifests that the GitOps examples sync, in the order
// of kinds, with no namespace and with the site's provider in place of Anthropic.
func (s *site) examplePolicy(ctx context.Context) (manifests []string) {
	GinkgoHelper()
	for manifest := range strings.SplitSeq(s.kubectl(ctx, "kustomize", tools.Root("examples", "gitops", "policy")), "\n---\n") {
		var object unstructured.Unstructured
		Expect(yaml.Unmarshal([]byte(manifest), &object)).To(Succeed())
		switch object.GetKind() {
		case "Namespace":
			continue
		case "ModelProvider":
			Expect(unstructured.SetNestedField(object.Object, s.providerURL, "spec", "url")).To(Succeed())
		}
		object.SetNamespace("")
		manifests = append(manifests, "---\n"+string(must(yaml.Marshal(object.Object))))
	}
	return manifests
}

func (s *site) applyExample(ctx context.Context, namespace string) {
	GinkgoHelper()
	must(s.Apply(ctx, namespace, strings.Join(s.examplePolicy(ctx), "")))
}

func (s *site) object(ctx context.Context, namespace, name string) *unstructured.Unstructured {
	GinkgoHelper()
	kind, name, _ := strings.Cut(name, "/")
	for _, object := range s.policy(ctx, namespace) {
		if strings.EqualFold(object.GetKind(), kind) && object.GetName() == name {
			return object
		}
	}
	Fail("there is no " + kind + " " + name)
	return nil
}

var kinds = []string{"FallbackChain", "ModelGateway", "ModelProvider", "RetryBudget", "Watchdog"}

func listOf(kind string) *unstructured.UnstructuredList {
	return &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "spillway.dev/v1alpha1", "kind": kind + "List"}}
}

// policy returns a namespace's Spillway objects.
func (s *site) policy(ctx context.Context, namespace string) (objects []*unstructured.Unstructured) {
	GinkgoHelper()
	for _, kind := range kinds {
		list := listOf(kind)
		Expect(s.client.List(ctx, list, client.InNamespace(namespace))).To(Succeed())
		for i := range list.Items {
			objects = append(objects, &list.Items[i])
		}
	}
	return objects
}

// settle waits until a GitOps tool would call the namespace's policy healthy.
func (s *site) settle(ctx context.Context, namespace string) {
	GinkgoHelper()
	Eventually(s.policy).WithArguments(ctx, namespace).Should(HaveEach(beJudged(healthy)))
}

// record watches a namespace's Spillway objects until the spec ends. The result
// returns every version so far, since polling would miss a short flap.
func (s *site) record(ctx context.Context, namespace string) func() []*unstructured.Unstructured {
	GinkgoHelper()
	var (
		mu       sync.Mutex
		versions = s.policy(ctx, namespace)
	)
	for _, kind := range kinds {
		list := listOf(kind)
		Expect(s.client.List(ctx, list, client.InNamespace(namespace))).To(Succeed())
		watcher := must(s.client.Watch(ctx, list, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}}))
		go func() {
			for event := range watcher.ResultChan() {
				if event.Type == watch.Added || event.Type == watch.Modified {
					mu.Lock()
					versions = append(versions, event.Object.(*unstructured.Unstructured))
					mu.Unlock()
				}
			}
		}()
	}
	return func() []*unstructured.Unstructured {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(versions)
	}
}
