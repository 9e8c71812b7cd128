package kubelet

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const dataLink = "..data"

// swapIn updates a volume as a kubelet does, which is what a file watcher has
// to cope with. The files go into a new hidden folder, the link ..data is renamed
// to point there, and each visible name is a link through ..data that never changes.
func swapIn(dir string, files data) error {
	current := filepath.Join(dir, dataLink)
	previous, missing := os.Readlink(current)
	old := readTree(os.DirFS(current))
	if missing == nil && maps.EqualFunc(old, files, bytes.Equal) {
		return nil
	}

	version := time.Now().UTC().Format("..2006_01_02_15_04_05.000000000")
	if err := writeTree(filepath.Join(dir, version), files); err != nil {
		return err
	}
	if err := errors.Join(os.Symlink(version, current+"_tmp"), os.Rename(current+"_tmp", current)); err != nil {
		return err
	}

	var errs []error
	visible := topLevel(files)
	for name := range visible {
		errs = append(errs, link(filepath.Join(dataLink, name), filepath.Join(dir, name)))
	}
	for name := range topLevel(old) {
		if !visible[name] {
			errs = append(errs, os.Remove(filepath.Join(dir, name)))
		}
	}
	if missing == nil {
		errs = append(errs, os.RemoveAll(filepath.Join(dir, previous)))
	}
	return errors.Join(errs...)
}

// readTree leaves out what it cannot read, which is then written anew.
func readTree(tree fs.FS) data {
	files := data{}
	_ = fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, _ error) error {
		if content, err := fs.ReadFile(tree, path); err == nil {
			files[path] = content
		}
		return nil
	})
	return files
}

func writeTree(dir string, files data) error {
	errs := []error{os.MkdirAll(dir, 0o755)}
	for path, content := range files {
		path = filepath.Join(dir, path)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	}
	return errors.Join(errs...)
}

func topLevel(files data) map[string]bool {
	names := map[string]bool{}
	for path := range files {
		name, _, _ := strings.Cut(path, "/")
		names[name] = true
	}
	return names
}

// link makes a symbolic link, unless there is one.
func link(target, name string) error {
	if _, err := os.Lstat(name); err == nil {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(target, name))
}
