package statuspage

import (
	"net/url"
	"strings"
	"unicode"
)

// printable returns s as one line that cannot steer a terminal or reorder the
// text around it.
func printable(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, s)), " ")
}

// bounded returns s as a printable line of at most limit bytes.
func bounded(s string, limit int) string {
	const cut = "..."
	if s = printable(s); len(s) > limit {
		return strings.ToValidUTF8(s[:limit-len(cut)], "") + cut
	}
	return s
}

// webURL returns s if it is a plain http(s) address, and otherwise nothing.
func webURL(s string) string {
	if len(s) > MaxURLLength || strings.ContainsFunc(s, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"<>\`, r)
	}) {
		return ""
	}
	if u, err := url.Parse(s); err != nil || !isWeb(u) || u.User != nil {
		return ""
	}
	return s
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }
