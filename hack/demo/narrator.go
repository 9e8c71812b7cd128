package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// narrator writes the demo's text.
type narrator struct {
	began time.Time
	bold  bool
}

func newNarrator() narrator {
	return narrator{began: time.Now(), bold: term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""}
}

func (n narrator) heading(title string) {
	if n.bold {
		title = "\x1b[1m" + title + "\x1b[0m"
	}
	fmt.Printf("\n[%2.0fs] %s\n", time.Since(n.began).Seconds(), title)
}

func (n narrator) say(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		fmt.Println(strings.TrimRight("      "+line, " \n"))
	}
}

// show prints a command as if it were typed, and its output.
func (n narrator) show(command, output string) {
	n.say("\n$ %s\n%s", command, output)
}
