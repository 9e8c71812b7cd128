// Package filewatch notices changes to files and folders.
//
// It polls. That sees a kubelet's symlink swap and an editor's rename alike, and
// needs none of the inotify watches that busy nodes run out of.
package filewatch

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"
)

const (
	interval = 250 * time.Millisecond
	// settle is how long files must stand still, so that half a save is not read.
	settle = 50 * time.Millisecond
)

// Watcher remembers the state of all that lies under some paths.
type Watcher struct {
	roots []string
	seen  state
}

type state map[string]fs.FileInfo

// New notes the present state. Paths need not exist yet.
func New(roots ...string) *Watcher {
	w := &Watcher{roots: roots}
	w.seen = w.look()
	return w
}

// Next waits for a change since New or the last Next. It returns false once ctx ends.
func (w *Watcher) Next(ctx context.Context) bool {
	for changed, pause := false, interval; ; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
		if now := w.look(); !maps.EqualFunc(now, w.seen, same) {
			w.seen, changed, pause = now, true, settle
		} else if changed {
			return true
		}
	}
}

func same(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (w *Watcher) look() state {
	found := state{}
	note := func(path string) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			found[path] = info
		}
	}
	for _, root := range w.roots {
		note(root)
		// What cannot be read is absent, which is a state like any other.
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && path != "." && entry.Name()[0] == '.' {
				return fs.SkipDir
			}
			note(filepath.Join(root, path))
			return nil
		})
	}
	return found
}
