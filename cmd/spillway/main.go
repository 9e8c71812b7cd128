// Command spillway is the operator, the gateway and the command line in one binary.
package main

import (
	"os"
	"path/filepath"
)

func main() {
	root := newCommandLine(filepath.Base(os.Args[0]), os.Args[1:])
	os.Exit(conclude(os.Stderr, root.Execute()))
}
