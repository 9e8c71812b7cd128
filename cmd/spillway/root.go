package main

import (
	"github.com/spf13/cobra"

	"spillway/internal/version"
)

var commands []func() *cobra.Command

func register(command func() *cobra.Command) bool {
	commands = append(commands, command)
	return true
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "spillway",
		Short:         "Keep LLM traffic flowing when a model is overloaded",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}
