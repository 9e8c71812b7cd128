package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"spillway/internal/backoff"
	"spillway/internal/explain"
)

const (
	longestOutage = 24 * time.Hour
	mostTries     = 1000
)

func newExplainCommand() *cobra.Command {
	var request requestFlags
	var output outputFlag
	var options explain.Options
	own := backoff.SDK
	cmd := &cobra.Command{
		Use:   "explain -f FILE...",
		Short: "Say what each chain does in an outage, and the most that it costs",
		Long: `Describe each chain in plain words: its steps, when a request moves on, how long
it waits, and what happens while the first step is down. A table gives the most
calls and time that one request can cost, alone and under a client's own retries,
beside the same client with no gateway.

With --model, and --caller and --header where they matter, it explains the one
chain that such a request takes, and why it takes no other.`,
		Example: `  spillway explain -f policy.yaml

  # Which chain does this request take?
  spillway explain -f policy.yaml --model claude-opus-5-6 --caller batch -H 'x-team: search'

  # A client with ten retries, inside a job that tries five times
  spillway explain -f policy.yaml --client-retries 10 --client-backoff 2s --client-max-backoff 64s --job-tries 5`,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case options.Outage <= 0 || options.Outage > longestOutage:
				return errors.New("--outage must be above zero and at most 24h")
			case options.JobTries < 1 || own.Retries < 0 || max(options.JobTries, own.Retries) > mostTries:
				return fmt.Errorf("--job-tries must be from 1 to %d, and --client-retries from 0 to %[1]d", mostTries)
			case own.First < 0 || own.Longest < own.First || own.Longest > time.Hour:
				return errors.New("--client-max-backoff must be at most 1h, and --client-backoff from zero up to that")
			case request.model == "" && (request.caller != "" || request.protocol != "" || len(request.headers) > 0):
				return errors.New("--caller, --header and --protocol describe a request, which also needs --model")
			case own != backoff.SDK:
				options.Own = &own
			}
			if options.Request, err = request.request(); err != nil {
				return err
			}
			policies, err := request.policies(cmd)
			if err != nil {
				return err
			}
			options.Chain = request.chain
			return output.write(cmd.OutOrStdout(), explain.Explain(policies, options))
		},
	}
	request.bind(cmd)
	output.bind(cmd)
	flags := cmd.Flags()
	flags.DurationVar(&options.Outage, "outage", 20*time.Minute, "how long the first step is down")
	flags.IntVar(&own.Retries, "client-retries", own.Retries, "the retries of your own client, for a row of its own")
	flags.DurationVar(&own.First, "client-backoff", own.First, "your client's first pause, which then doubles")
	flags.DurationVar(&own.Longest, "client-max-backoff", own.Longest, "your client's longest pause")
	flags.IntVar(&options.JobTries, "job-tries", 1, "how often something around the client, such as a job runner, tries")
	cmd.MarkFlagsMutuallyExclusive("chain", "model")
	return cmd
}
