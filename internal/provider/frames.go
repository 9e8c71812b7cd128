package provider

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream/eventstreamapi"

	"spillway/internal/jsonbody"
	"spillway/internal/sse"
)

// framesType is the media type of InvokeModel's binary stream.
const framesType = "application/vnd.amazon.eventstream"

// frames turns that stream into server-sent events.
type frames struct {
	source    *bufio.Reader
	decoder   eventstream.Decoder
	requestID string
	// These serve one frame after another.
	payload, data, event []byte
}

func translateFrames(response *http.Response) {
	f := &frames{source: bufio.NewReaderSize(response.Body, streamBuffer), requestID: response.Header.Get(requestIDHeader)}
	setBody(response, &eventStream{next: f.next}, -1, sse.ContentType)
}

// next returns nothing for a frame of a kind that it does not know.
func (f *frames) next() ([]byte, error) {
	frame, err := f.decoder.Decode(f.source, f.payload)
	if err != nil {
		return nil, err
	}
	f.payload = frame.Payload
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
