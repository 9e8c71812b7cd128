"""Streams one answer with Anthropic's Python SDK, set up by the environment alone."""

import sys

import anthropic

messages = [{"role": "user", "content": "Say hello."}]
with anthropic.Anthropic().messages.stream(model=sys.argv[1], max_tokens=64, messages=messages) as stream:
    for text in stream.text_stream:
        print(text, end="", flush=True)
    stream.get_final_message()
