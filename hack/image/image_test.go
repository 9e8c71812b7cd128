package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"debug/elf"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"

	"spillway/test/support/tools"
)

func TestSameBinaryGivesSameArchive(t *testing.T) {
	g := NewWithT(t)
	first, second := emptyProgram(t, "linux", "amd64"), emptyProgram(t, "linux", "amd64")
	g.Expect(os.Chtimes(second, time.Time{}, time.Unix(1e9, 0))).To(Succeed())
	g.Expect(os.Chmod(second, 0o600)).To(Succeed())

	g.Expect(packImage(t, "-name=spillway:1.0.0", "-archive="+first+".tar", first)).
		To(Equal(packImage(t, "-name=spillway:1.0.0", "-archive="+second+".tar", second)))
	archive := must(os.ReadFile(first + ".tar"))
	g.Expect(bytes.Equal(archive, must(os.ReadFile(second+".tar")))).To(BeTrue(), "the archives differ")
	// Two runs within a second would hide a clock.
	g.Expect(must(tar.NewReader(bytes.NewReader(archive)).Next()).ModTime.Unix()).To(BeZero())
}

func TestPushHoldsEachArchitecture(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag := server.Listener.Addr().String() + "/team/spillway:1.0.0"

	printed := packImage(t, "-name="+tag, "-push", emptyProgram(t, "linux", "amd64"), emptyProgram(t, "linux", "arm64"))

	reference := must(name.NewTag(tag))
	index := must(remote.Index(reference))
	g.Expect(validate.Index(index)).To(Succeed())
	g.Expect(printed).To(Equal(tag + "@" + must(index.Digest()).String()))
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		image := must(remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
		program := must(os.ReadFile(filepath.Join(unpack(t, mutate.Extract(image)), programFile)))
		g.Expect(must(elf.NewFile(bytes.NewReader(program))).Machine).To(Equal(machine))
		g.Expect(must(image.ConfigFile()).Architecture).To(Equal(arch))
	}
}

func TestMadeImageRuns(t *testing.T) {
	g := NewWithT(t)
	dist := t.TempDir()
	build := exec.Command("make", "image", "DIST="+dist, "VERSION=1.2.3", "IMAGE_PLATFORMS=linux-"+runtime.GOARCH)
	build.Dir = tools.Root()
	output, err := build.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)

	archive := must(os.Open(filepath.Join(dist, "spillway-1.2.3-image.tar")))
	images := must(layout.ImageIndexFromPath(unpack(t, archive)))
	named := must(images.IndexManifest()).Manifests[0]
	g.Expect(named.Annotations).To(HaveKeyWithValue("io.containerd.image.name", "docker.io/library/spillway:1.2.3"))
	index := must(images.ImageIndex(named.Digest))
	image := must(index.Image(must(index.IndexManifest()).Manifests[0].Digest))
	config := must(image.ConfigFile()).Config
	g.Expect(config.User).To(Equal("65532:65532"))

	root := unpack(t, mutate.Extract(image))
	roots := must(os.ReadFile(filepath.Join(root, "etc/ssl/certs/ca-certificates.crt")))
	g.Expect(x509.NewCertPool().AppendCertsFromPEM(roots)).To(BeTrue())
	g.Expect(bytes.Count(roots, []byte("BEGIN CERTIFICATE"))).To(BeNumerically(">", 100))

	if runtime.GOOS != "linux" {
		t.Skip("the entry point is a Linux program")
	}
	g.Expect(must(inImage(root, config.Entrypoint[0], "--version").Output())).To(BeEquivalentTo("spillway version 1.2.3\n"))
}

func TestRefusals(t *testing.T) {
	linux := emptyProgram(t, "linux", "amd64")
	for want, args := range map[string][]string{
		"one Linux binary":      {"-name=spillway:1"},
		"-name":                 {"-name=Spill way", linux},
		"GOOS=linux":            {"-name=spillway:1", emptyProgram(t, "darwin", "arm64")},
		"could not read Go":     {"-name=spillway:1", "image_test.go"},
		"no such file":          {"-name=spillway:1", "absent"},
		"writing absent/it.tar": {"-name=spillway:1", "-archive=absent/it.tar", linux},
		// With no binary to pack, this could not reach a registry even if it were let through.
		"name your registry": {"-name=spillway:1", "-push", "absent"},
	} {
		NewWithT(t).Expect(run(args, io.Discard)).To(MatchError(ContainSubstring(want)))
	}
}

// inImage runs a program of an unpacked image. Where the test may, the program
// sees no other file and runs as the image's user.
func inImage(root, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(root, program), args...)
	cmd.Env = []string{}
	// In a user namespace root has one ID only, and cannot change to another.
	if os.Chown(root, 65532, 65532) == nil {
		cmd.Path, cmd.Dir = program, "/"
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: 65532, Gid: 65532}}
	}
	return cmd
}

// emptyProgram is a real binary for a platform, without the minutes that spillway's takes.
func emptyProgram(t *testing.T, goos, goarch string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "program")
	build := exec.Command("go", "build", "-o", binary, "./testdata/empty")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return binary
}

func packImage(t *testing.T, args ...string) (reference string) {
	t.Helper()
	var stdout strings.Builder
	if err := run(args, &stdout); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(stdout.String())
}

func unpack(t *testing.T, archive io.ReadCloser) (dir string) {
	t.Helper()
	dir = t.TempDir()
	untar := exec.Command("tar", "-xpf", "-", "-C", dir)
	untar.Stdin = archive
	output, err := untar.CombinedOutput()
	if err := errors.Join(err, archive.Close(), os.Chmod(dir, 0o755)); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return dir
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
