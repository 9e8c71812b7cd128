// Package tools finds the repository and the programs that tests run.
package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// T is the part of testing.TB, and of GinkgoT(), that Path needs.
type T interface {
	Helper()
	Fatal(args ...any)
}

// Path is Find for tests. It fails the test when the program is missing.
func Path(t T, name string) string {
	t.Helper()
	path, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Find returns the absolute path of a program in bin/. For "spillway" it is
// $SPILLWAY_BINARY, which make sets, or else a fresh build.
func Find(name string) (string, error) {
	if name == "spillway" {
		return spillway()
	}
	path := Root("bin", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("run `make tools` first: %w", err)
	}
	return path, nil
}

// Root returns the repository's root, joined with elem. It panics when the
// working directory is outside the repository.
func Root(elem ...string) string {
	return filepath.Join(root(), filepath.Join(elem...))
}

var root = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("the working directory is not inside Spillway's repository")
})

var spillway = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("SPILLWAY_BINARY"); path != "" {
		return path, nil
	}
	path := Root("bin", "spillway")
	build := exec.Command("go", "build", "-o", path, "./cmd/spillway")
	build.Dir = Root()
	// As in make build, whose cache this then shares, also under go test -race.
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building spillway: %w\n%s", err, output)
	}
	return path, nil
})
