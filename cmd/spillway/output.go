package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// outputFlag is -o: JSON, or the command's own form for people.
type outputFlag struct {
	json      bool
	forPeople string
}

func (o *outputFlag) bind(cmd *cobra.Command, forPeople string) {
	o.forPeople = forPeople
	cmd.Flags().VarP(o, "output", "o", forPeople+" or json")
	complete(cmd, "output", forPeople, "json")
}

func (o *outputFlag) Type() string { return "string" }

func (o *outputFlag) String() string {
	if o.json {
		return "json"
	}
	return o.forPeople
}

func (o *outputFlag) Set(value string) error {
	if o.json = value == "json"; !o.json && value != o.forPeople {
		return fmt.Errorf("must be %s or json", o.forPeople)
	}
	return nil
}

// printable is a command's result. Its JSON is that of encoding/json.
type printable interface {
	WriteText(io.Writer) error
}

func (o *outputFlag) write(w io.Writer, result printable) error {
	if !o.json {
		return result.WriteText(w)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
