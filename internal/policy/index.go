package policy

// Index maps names to entries, which it does not copy. Use it in place of Find
// inside a loop.
func Index[T interface{ Origin() Source }](entries []T) map[string]*T {
	index := make(map[string]*T, len(entries))
	for i := range entries {
		index[entries[i].Origin().Name] = &entries[i]
	}
	return index
}
