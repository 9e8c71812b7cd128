package kubelet

import (
	"cmp"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// apiAccess returns the environment that stands in for a mounted service account
// token: a kubeconfig with a real one. A Pod that names no account gets none.
func (c *container) apiAccess() ([]string, error) {
	p := c.pod
	spec := p.object.Load().Spec
	if spec.ServiceAccountName == "" {
		return nil, nil
	}
	account, err := p.kubelet.client.CoreV1().ServiceAccounts(p.Namespace).Get(p.alive, spec.ServiceAccountName, metav1.GetOptions{})
	if err != nil || !*cmp.Or(spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken, new(true)) {
		return nil, err
	}
	token, err := p.token(nil)
	if err != nil {
		return nil, err
	}

	const name = "pod"
	file := c.root + ".kubeconfig"
	return []string{"KUBECONFIG=" + file}, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{name: {Server: p.kubelet.config.Host, CertificateAuthorityData: p.kubelet.config.CAData}},
		AuthInfos:      map[string]*api.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*api.Context{name: {Cluster: name, AuthInfo: name, Namespace: p.Namespace}},
		CurrentContext: name,
	}, file)
}

// token is good for a day. With no audiences, it is for the API server.
func (p *Pod) token(audiences []string) (string, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: audiences, ExpirationSeconds: new(int64(24 * 60 * 60))}}
	granted, err := p.kubelet.client.CoreV1().ServiceAccounts(p.Namespace).
		CreateToken(p.alive, p.object.Load().Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return granted.Status.Token, nil
}
