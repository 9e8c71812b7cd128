// Package cluster runs a real etcd and kube-apiserver on loopback, for tests and the demo.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"spillway/test/support/tools"
)

// patience suits a machine that compiles other tests meanwhile.
const patience = 3 * time.Minute

// Options say what a cluster has beside its API server.
type Options struct {
	// CRDs installs Spillway's CRDs from config/crd/bases.
	CRDs bool
	// CRDPaths are files or folders with further CRDs.
	CRDPaths []string
	// ControllerManager starts it at once. See StartControllerManager.
	ControllerManager bool
}

// Cluster is a running control plane. It has no nodes: see package kubelet.
type Cluster struct {
	// Config is an administrator's, which RBAC does not bind.
	Config *rest.Config
	// Kubeconfig is the path of a file for the same administrator.
	Kubeconfig string
	// Env is there for what this package does not wrap, such as AddUser.
	Env *envtest.Environment

	dir               string
	controllerManager *exec.Cmd
}

// Start returns once the API server is ready. After an error nothing is left running.
func Start(opts Options) (_ *Cluster, err error) {
	etcd, err := tools.Find("etcd")
	if err != nil {
		return nil, err
	}
	apiServer, err := tools.Find("kube-apiserver")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "spillway-cluster-")
	if err != nil {
		return nil, err
	}

	c := &Cluster{dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), Env: &envtest.Environment{
		UseExistingCluster:       new(false),
		BinaryAssetsDirectory:    tools.Root("bin"),
		CRDDirectoryPaths:        opts.CRDPaths,
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
		ControlPlane: envtest.ControlPlane{
			Etcd: &envtest.Etcd{Path: etcd},
			// With a folder of our own, the certificates outlive a restart.
			APIServer: &envtest.APIServer{Path: apiServer, CertDir: dir},
		},
	}}
	if opts.CRDs {
		c.Env.CRDDirectoryPaths = append([]string{tools.Root("config", "crd", "bases")}, opts.CRDPaths...)
	}
	c.Env.ControlPlane.APIServer.Configure().
		// Without a default route, the API server cannot pick an address.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// Open watches would hold up a stop for a minute.
		Set("shutdown-send-retry-after", "true").
		Set("shutdown-watch-termination-grace-period", "1s")

	defer func() {
		if err != nil {
			err = errors.Join(err, c.Stop())
		}
	}()
	if c.Config, err = c.Env.Start(); err != nil {
		return nil, fmt.Errorf("starting the API server (KUBEBUILDER_ATTACH_CONTROL_PLANE_OUTPUT=true shows its log): %w", err)
	}
	if err := os.WriteFile(c.Kubeconfig, c.Env.KubeConfig, 0o600); err != nil {
		return nil, err
	}
	if opts.ControllerManager {
		err = c.StartControllerManager()
	}
	return c, err
}

// StartControllerManager starts garbage collection, namespace deletion and role
// aggregation. Install CRDs first: it is slow to notice later ones.
func (c *Cluster) StartControllerManager() error {
	cmd := c.Command(context.Background(), "kube-controller-manager",
		"--kubeconfig="+c.Kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers=garbage-collector-controller,namespace-controller,clusterrole-aggregation-controller")
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the controller manager: %w", err)
	}
	c.controllerManager = cmd
	return nil
}

// StopAPIServer takes the API server down and leaves etcd running.
func (c *Cluster) StopAPIServer() error {
	return c.Env.ControlPlane.APIServer.Stop()
}

// StartAPIServer brings it back, with the same address and credentials.
func (c *Cluster) StartAPIServer() error {
	return c.Env.ControlPlane.APIServer.Start()
}

// Stop ends every process and removes every file of the cluster.
func (c *Cluster) Stop() error {
	if cmd := c.controllerManager; cmd != nil {
		// It holds no state, and an error here only says that it has ended.
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return errors.Join(c.Env.Stop(), os.RemoveAll(c.dir))
}
