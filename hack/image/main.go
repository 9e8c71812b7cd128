// Command image packs spillway binaries into a container image, with no daemon
// and no base image. The same binaries always give the same digest.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout io.Writer) error {
	flags := flag.NewFlagSet("image [flags] BINARY...", flag.ContinueOnError)
	reference := flags.String("name", "", "the image's `REPOSITORY:TAG`")
	archive := flags.String("archive", "", "write an OCI archive to this `file`")
	push := flags.Bool("push", false, "push to the registry in -name, with Docker's or Podman's login")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("name one Linux binary for each architecture")
	}
	tag, err := name.NewTag(*reference)
	if err != nil {
		return fmt.Errorf("-name: %w", err)
	}
	if *push {
		// A name without a registry would go to Docker Hub.
		if _, err := name.NewTag(*reference, name.StrictValidation); err != nil {
			return fmt.Errorf("to push, name your registry, as in IMAGE=registry.example.com/team/spillway: %w", err)
		}
	}

	index, err := newIndex(flags.Args(), tag.TagStr())
	if err != nil {
		return err
	}
	if *archive != "" {
		if err := writeArchive(*archive, tag, index); err != nil {
			return fmt.Errorf("writing %s: %w", *archive, err)
		}
	}
	if *push {
		if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return fmt.Errorf("pushing %s: %w", tag, err)
		}
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "%s@%s\n", tag, digest)
	return err
}
