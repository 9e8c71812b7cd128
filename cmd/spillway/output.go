package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// outputFlag is the -o of a command that writes text or JSON.
type outputFlag struct{ json bool }

func (o *outputFlag) bind(cmd *cobra.Command) {
	cmd.Flags().VarP(o, "output", "o", "text or json")
	complete(cmd, "output", "text", "json")
}

func (o *outputFlag) Type() string { return "string" }

func (o *outputFlag) String() string {
	if o.json {
		return "json"
	}
	return "text"
}

func (o *outputFlag) Set(value string) error {
	if o.json = value == "json"; !o.json && value != "text" {
		return errors.New("must be text or json")
	}
	return nil
}

func (o *outputFlag) write(w io.Writer, value interface{ WriteText(io.Writer) error }) error {
	if !o.json {
		return value.WriteText(w)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
