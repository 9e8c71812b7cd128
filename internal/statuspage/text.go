package statuspage

import (
	"net/url"
	"strings"

	"spillway/internal/plain"
)

// bounded returns s as a printable line of at most limit bytes.
func bounded(s string, limit int) string {
	const cut = "..."
	if s = plain.Line(s); len(s) > limit {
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
