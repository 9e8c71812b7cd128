package provider

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream/eventstreamapi"

	"spillway/internal/jsonbody"
	"spillway/internal/sse"
)

const (
	// framesType is the media type of InvokeModel's binary stream.
	framesType = "application/vnd.amazon.eventstream"
	// A frame is a prelude with its size and that of its headers, then the headers,
	// the payload and a checksum.
	preludeSize = 12
)

// frames turns that stream into server-sent events.
type frames struct {
	source    *bufio.Reader
	decoder   eventstream.Decoder
	requestID string
	// chunkHeaders are those of the last chunk, as they were sent.
	chunkHeaders []byte
	// These serve one frame after another.
	data, event []byte
}

func translateFrames(response *http.Response) {
	f := &frames{source: bufio.NewReaderSize(response.Body, streamBuffer), requestID: response.Header.Get(requestIDHeader)}
	setBody(response, &eventStream{next: f.next}, -1, sse.ContentType)
}

func (f *frames) next() ([]byte, error) {
	// The library takes 40 allocations over a frame's headers, and every chunk has the same.
	headers, payload := f.peek()
	if len(headers) > 0 && bytes.Equal(headers, f.chunkHeaders) {
		_, _ = f.source.Discard(preludeSize + len(headers) + len(payload) + crc32.Size)
		return f.unwrap(payload)
	}
	return f.decode(bytes.Clone(headers))
}

// peek returns the parts of the next frame, if it is sound and fits the buffer.
func (f *frames) peek() (headers, payload []byte) {
	prelude, err := f.source.Peek(preludeSize)
	if err != nil {
		return nil, nil
	}
	size, headersSize := int64(binary.BigEndian.Uint32(prelude)), int64(binary.BigEndian.Uint32(prelude[4:]))
	if size > streamBuffer || size < preludeSize+headersSize+crc32.Size {
		return nil, nil
	}
	frame, err := f.source.Peek(int(size))
	end := size - crc32.Size
	if err != nil || crc32.ChecksumIEEE(frame[:end]) != binary.BigEndian.Uint32(frame[end:]) {
		return nil, nil
	}
	return frame[preludeSize:][:headersSize], frame[preludeSize+headersSize : end]
}

// decode returns nothing for a frame of a kind that it does not know.
func (f *frames) decode(rawHeaders []byte) ([]byte, error) {
	frame, err := f.decoder.Decode(f.source, nil)
	if err != nil {
		return nil, err
	}
	header := func(name string) string {
		value, _ := frame.Headers.Get(name).(eventstream.StringValue)
		return string(value)
	}

	switch header(eventstreamapi.MessageTypeHeader) {
	case eventstreamapi.ExceptionMessageType:
		e := readCloudError(frame.Payload)
		e.code = header(eventstreamapi.ExceptionTypeHeader)
		return bedrockErrors.event(e, f.requestID), nil
	case eventstreamapi.ErrorMessageType:
		e := cloudError{code: header(eventstreamapi.ErrorCodeHeader), message: header(eventstreamapi.ErrorMessageHeader)}
		return bedrockErrors.event(e, f.requestID), nil
	}
	if header(eventstreamapi.EventTypeHeader) != "chunk" {
		return nil, nil
	}
	f.chunkHeaders = rawHeaders
	return f.unwrap(frame.Payload)
}

// unwrap takes {"bytes": one event in base64}.
func (f *frames) unwrap(payload []byte) ([]byte, error) {
	chunk, _ := jsonbody.Parse(payload)
	encoded, _ := chunk.Text("bytes")
	var err error
	if f.data, err = base64.StdEncoding.AppendDecode(f.data[:0], []byte(encoded)); err != nil {
		return nil, fmt.Errorf("a chunk is not base64: %w", err)
	}
	event, err := jsonbody.Parse(f.data)
	if err != nil {
		return nil, fmt.Errorf("a chunk is %w", err)
	}
	name, _ := event.Text("type")
	f.event = appendEvent(f.event[:0], name, f.data)
	return f.event, nil
}
