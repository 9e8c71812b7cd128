// Package plain makes outside text safe to show.
package plain

import (
	"strings"
	"unicode"
)

// Line returns s as one line that cannot steer a terminal or reorder the text around it.
func Line(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, s)), " ")
}
