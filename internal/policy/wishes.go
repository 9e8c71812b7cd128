package policy

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"strings"
	"time"
)

// Wishes are how a caller narrows its chain, with headers.
type Wishes struct {
	// MaxWait lowers the watchdog's cap.
	MaxWait    time.Duration
	NoFallback bool
}

// ReadWishes reads x-spillway-max-wait and x-spillway-fallback.
func ReadWishes(header http.Header) (Wishes, error) {
	wishes := Wishes{MaxWait: math.MaxInt64}
	if text := header.Get("X-Spillway-Max-Wait"); text != "" {
		var err error
		if wishes.MaxWait, err = time.ParseDuration(text); err != nil || wishes.MaxWait < 0 {
			return Wishes{}, errors.New("x-spillway-max-wait must be a duration, such as 30s")
		}
	}
	switch strings.ToLower(header.Get("X-Spillway-Fallback")) {
	case "", "on":
	case "off":
		wishes.NoFallback = true
	default:
		return Wishes{}, errors.New("x-spillway-fallback must be on or off")
	}
	return wishes, nil
}

// Allows reports whether a caller who asked for one model may be given another.
// With fallback off it gets the one it named, or the first that its alias stands for.
func (w Wishes) Allows(chain *Chain, asked, given string) bool {
	if !w.NoFallback {
		return true
	}
	var first string
	for _, step := range chain.Steps {
		if cmp.Or(step.Model, asked) == asked {
			return given == asked
		}
		first = cmp.Or(first, step.Model)
	}
	return given == first
}
