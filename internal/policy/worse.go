package policy

import (
	"cmp"
	"slices"
)

// Worse is positive when a is in a worse state than b, or in the same state for longer.
func Worse(a, b StepReport) int {
	return cmp.Or(slices.Index(StepStates, a.State)-slices.Index(StepStates, b.State), b.Since.Compare(a.Since))
}
