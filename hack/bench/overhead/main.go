// Command overhead measures the CPU that the gateway and its Envoy spend on a
// request, beside a bare Envoy relay in the same run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"spillway/hack/bench/rig"
)

var (
	only    = flag.String("only", "", "run the cases whose names match this expression")
	rounds  = flag.Int("rounds", 5, "times that each relay takes its turn; the median counts")
	turn    = flag.Duration("turn", time.Second, "length of a turn")
	litellm = flag.String("litellm", "", "path of LiteLLM, to measure it as well")
)

func main() { rig.Main(run) }

func run(ctx context.Context, dir string) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	fmt.Println("| Case | Bare Envoy, µs | Gateway + Envoy, µs | Ratio | LiteLLM, ratio |\n|---|--:|--:|--:|--:|")
	for _, c := range cases() {
		if wanted.MatchString(c.name) {
			if err := c.run(ctx, dir); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	return nil
}

func (c testCase) run(ctx context.Context, parent string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	dir, dirErr := os.MkdirTemp(parent, "")
	body, bodyErr := c.body()
	if err := errors.Join(dirErr, bodyErr); err != nil {
		return err
	}
	relays, err := c.startRelays(ctx, dir)
	if err != nil {
		return err
	}

	// Relays take turns, so that whatever else the machine does falls on all alike.
	costs := make([][][]time.Duration, len(relays))
	for round := -1; round < *rounds; round++ {
		for i, r := range relays {
			cost, err := r.measure(ctx, c, body)
			if err != nil {
				return err
			}
			if round >= 0 {
				costs[i] = append(costs[i], cost)
			}
		}
	}
	bare, ours, peer := median(costs[0]), median(costs[1]), ""
	if len(relays) > 2 {
		peer = fmt.Sprintf("%.0f", float64(sum(median(costs[2])))/float64(sum(bare)))
	}
	fmt.Printf("| %s | %d | %d + %d | %.2f | %s |\n", c.name, sum(bare).Microseconds(),
		ours[0].Microseconds(), ours[1].Microseconds(), float64(sum(ours))/float64(sum(bare)), peer)
	return nil
}

func sum(parts []time.Duration) (total time.Duration) {
	for _, part := range parts {
		total += part
	}
	return total
}

func median(turns [][]time.Duration) []time.Duration {
	slices.SortFunc(turns, func(a, b []time.Duration) int { return int(sum(a) - sum(b)) })
	return turns[len(turns)/2]
}
