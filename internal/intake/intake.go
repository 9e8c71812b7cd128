// Package intake reads request bodies into memory, within limits of size, speed
// and total memory.
package intake

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"spillway/internal/policy"
)

// onTrust is the most memory set aside for bytes that have not come yet.
// Otherwise a few idle connections that each declare 32 MiB would fill the gateway.
const onTrust = 2 << 20

// The ways in which a body is refused, beside being unreadable.
var (
	ErrTooLarge = fmt.Errorf("the body is larger than %d MiB", policy.MaxBody>>20)
	ErrTooSlow  = errors.New("the body came too slowly")
	ErrFull     = errors.New("there is no memory left for request bodies")
)

// Intake holds the bodies of all requests under one limit.
type Intake struct {
	// Limit is in bytes.
	Limit int64
	Pace  Pace

	held, waiting Quota
}

// Held is the number of bytes held now.
func (in *Intake) Held() int64 { return in.held.Used() }

// Body is a request's body, decompressed.
type Body struct {
	intake  *Intake
	buffer  *[]byte
	waiting bool
}

// Bytes is valid until Release.
func (b *Body) Bytes() []byte { return *b.buffer }

// Wait reports whether the body fits in the half of the memory that waiting
// requests may take. The other half keeps new requests flowing.
func (b *Body) Wait() bool {
	b.waiting = b.waiting || b.intake.waiting.Take(int64(cap(*b.buffer)), b.intake.Limit/2)
	return b.waiting
}

// Release gives the memory back. It may be called again, or on a zero Body.
func (b *Body) Release() {
	if b.waiting {
		b.intake.waiting.Give(int64(cap(*b.buffer)))
	}
	if b.buffer != nil {
		b.intake.freeBuffer(b.buffer)
	}
	b.buffer, b.waiting = nil, false
}

// Read takes in the body of r.
func (in *Intake) Read(w http.ResponseWriter, r *http.Request) (Body, error) {
	if r.ContentLength > policy.MaxBody {
		return Body{}, ErrTooLarge
	}
	source, size := in.Pace.Reader(w, http.MaxBytesReader(nil, r.Body, policy.MaxBody)), int(r.ContentLength)
	if encoding := r.Header.Get("Content-Encoding"); Compressed(encoding) {
		window := windowOf(encoding)
		if !in.held.Take(window, in.Limit) {
			return Body{}, ErrFull
		}
		defer in.held.Give(window)
		decoded, err := Decompress(encoding, source)
		if err != nil {
			return Body{}, Explain(err)
		}
		defer func() { _ = decoded.Close() }()
		source, size = decoded, -1
	}

	body := Body{intake: in}
	if err := body.fill(source, size); err != nil {
		body.Release()
		return Body{}, Explain(err)
	}
	return body, nil
}

// fill reads to the end of source, whose size is -1 when it is unknown.
func (b *Body) fill(source io.Reader, size int) error {
	for have := 0; ; {
		if b.buffer == nil || have == cap(*b.buffer) {
			if err := b.grow(nextSize(have, size)); err != nil {
				return err
			}
		}
		n, err := source.Read((*b.buffer)[have:cap(*b.buffer)])
		have += n
		*b.buffer = (*b.buffer)[:have]
		switch {
		case have > policy.MaxBody:
			return ErrTooLarge
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		}
	}
}

// nextSize leaves room for one byte more than may come, so that the end is seen.
func nextSize(have, size int) int {
	switch {
	case size < 0 && 4*have >= policy.MaxBody:
		return policy.MaxBody + 1
	case size < 0:
		return max(4*have, 32<<10)
	case have == 0 && size > onTrust:
		return onTrust / 2
	}
	return size + 1
}

func (b *Body) grow(size int) error {
	larger, ok := b.intake.newBuffer(size)
	if !ok {
		return ErrFull
	}
	if b.buffer != nil {
		*larger = append(*larger, *b.buffer...)
		b.intake.freeBuffer(b.buffer)
	}
	b.buffer = larger
	return nil
}

// Explain turns an error from reading a body into one of those above, where it can.
func Explain(err error) error {
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overLimit:
		return ErrTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return ErrTooSlow
	case errors.Is(err, ErrTooLarge), errors.Is(err, ErrFull), errors.Is(err, ErrEncoding):
		return err
	}
	return fmt.Errorf("the body cannot be read: %w", err)
}
