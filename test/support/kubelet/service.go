package kubelet

import (
	"context"
	"io"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Service returns a loopback address that stands for a Service's first port
// until Stop. New connections go to its ready Pods in turn, and stay with their
// Pod when it goes unready or terminates. With no ready Pod, they are closed.
func (k *Kubelet) Service(ctx context.Context, namespace, name string) (string, error) {
	service, err := k.client.CoreV1().Services(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(k.ctx, func() { _ = listener.Close() })

	k.running.Go(func() {
		for turn := 0; ; turn++ {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			if pods := k.endpoints(service); len(pods) == 0 {
				_ = caller.Close()
			} else {
				go relay(caller, pods[turn%len(pods)].address(service.Spec.Ports[0].TargetPort))
			}
		}
	})
	return listener.Addr().String(), nil
}

func (k *Kubelet) endpoints(service *corev1.Service) []*Pod {
	selector := labels.SelectorFromSet(service.Spec.Selector)
	return slices.DeleteFunc(k.Pods(), func(p *Pod) bool {
		return p.Namespace != service.Namespace || !selector.Matches(labels.Set(p.object.Load().Labels)) ||
			p.wanted.Err() != nil || !p.ready()
	})
}

// relay ends when the Pod closes its side, as it does at the latest when it is
// killed. Either side sees a fault as a closed connection.
func relay(caller net.Conn, address string) {
	defer caller.Close()
	pod, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer pod.Close()
	go func() {
		_, _ = io.Copy(pod, caller)
		_ = pod.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(caller, pod)
}
