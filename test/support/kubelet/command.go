package kubelet

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"spillway/test/support/tools"
)

var (
	variable        = regexp.MustCompile(`\$\$|\$\([^)]+\)`)
	absolutePath    = regexp.MustCompile(`(^|[\s="':,])(/[\w.][\w./-]*)`)
	wildcardAddress = regexp.MustCompile(`(^|=)(0\.0\.0\.0)?(:\d+)$`)
)

func (c *container) command() (*exec.Cmd, error) {
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	env, err := c.environment()
	if err != nil {
		return nil, err
	}

	cmd := exec.CommandContext(c.pod.alive, program)
	// The program stands for the command's first word, as for an image's entry point.
	for _, arg := range slices.Concat(c.spec.Command[min(1, len(c.spec.Command)):], c.spec.Args) {
		arg = c.relocate(expand(arg, env))
		cmd.Args = append(cmd.Args, wildcardAddress.ReplaceAllString(arg, "${1}"+c.pod.IP.String()+"${3}"))
	}
	if cmd.Env, err = c.apiAccess(); err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Env = c.root, append(cmd.Env, "HOSTNAME="+c.pod.Name)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+c.relocate(value))
	}
	return cmd, nil
}

func (c *container) program() (string, error) {
	if program, ok := c.pod.kubelet.opts.Images[c.spec.Image]; ok {
		return program, nil
	}
	name, _, _ := strings.Cut(c.spec.Image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return tools.Find(name)
}

// expand replaces each $(NAME) that env has. $$ is a dollar sign.
func expand(text string, env map[string]string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if value, ok := env[strings.Trim(reference, "$()")]; ok {
			return value
		}
		return reference
	})
}

// relocate moves each path in text that lies in a mount, or holds one, under the container's root.
func (c *container) relocate(text string) string {
	within := func(inner, outer string) bool { return strings.HasPrefix(path.Clean(inner)+"/", path.Clean(outer)+"/") }
	return absolutePath.ReplaceAllStringFunc(text, func(match string) string {
		start := strings.Index(match, "/")
		before, found := match[:start], match[start:]
		if slices.ContainsFunc(c.spec.VolumeMounts, func(m corev1.VolumeMount) bool {
			return within(found, m.MountPath) || within(m.MountPath, found)
		}) {
			return before + c.root + found
		}
		return match
	})
}
