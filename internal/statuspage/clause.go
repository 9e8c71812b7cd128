package statuspage

import (
	"regexp"
	"slices"
	"strings"
)

// clause is a stretch of text that says one thing about all that it names.
type clause struct {
	// text is in lower case.
	text   string
	tokens []token
	// cleared means that what it names is said to be fine.
	cleared bool
}

var (
	clauseEnd = regexp.MustCompile(`[.!?;] | (?:but|while|however|although|whereas),? `)
	// What stands before these is fine, or was named by mistake.
	clearsBefore = phrases(`un(affected|impacted)`, `(not|\w+n['’]t|never)( \w+){0,3} (affected|impacted)`,
		`(working|operating|functioning|work|operate) (as|normally)`, `(is|are|remains?) (still |fully )?(available|operational|healthy)`,
		`(posted|listed|included|named|added) (in error|by mistake)`)
	// What stands after these is fine, or is offered as a way out.
	clearsAfter = phrases(`(not|\w+n['’]t) (affect|impact)(ing)?`, `no (impact|effect)`, `unrelated to`, `except`,
		`(incorrectly|mistakenly) (posted|listed|included|named|stated)`)
	wayOut = phrases(`(re-?)?rout(ed|ing)`, `moved`, `switch(ed|ing)?`, `remains on`, `fall(ing|s)? ?back`,
		`recommend`, `workaround`, `in the meantime`, `(can|may|please)( still)? use`)
)

// phrases matches any of the patterns as whole words.
func phrases(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + strings.Join(patterns, "|") + `)\b`)
}

// clauses splits text, and leaves out advice: "switch to Haiku" says nothing
// about the incident's reach.
func clauses(text string) []clause {
	var all []clause
	add := func(text string, cleared bool) {
		if text != "" {
			all = append(all, clause{lower(text), tokenize(text), cleared})
		}
	}
	for _, s := range statements(text) {
		if at := wayOut.FindStringIndex(lower(s)); at != nil {
			s = s[:at[0]]
		}
		if at := clearsAfter.FindStringIndex(lower(s)); at != nil {
			add(s[:at[0]], false)
			add(s[at[0]:], true)
		} else {
			add(s, clearsBefore.MatchString(lower(s)))
		}
	}
	return all
}

func statements(text string) []string {
	var all []string
	for line := range strings.Lines(text) {
		for _, s := range clauseEnd.Split(printable(line), -1) {
			// A first comma before "and" joins two statements; a later one ends a list.
			if head, tail, _ := strings.Cut(s, ", "); strings.HasPrefix(tail, "and ") || strings.HasPrefix(tail, "other ") {
				all = append(all, head, tail)
			} else {
				all = append(all, s)
			}
		}
	}
	return all
}

// lower changes ASCII letters only, so that offsets into s hold.
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, s)
}

// reports says whether a clause that speaks of trouble matches pattern.
func reports(text []clause, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(text, func(c clause) bool { return !c.cleared && pattern.MatchString(c.text) })
}
