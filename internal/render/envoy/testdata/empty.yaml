[]
---
name: providers
virtual_hosts:
- name: providers
  domains:
  - '*'
  include_attempt_count_in_response: true
  request_body_buffer_limit: "34603008"
response_headers_to_remove:
- x-spillway-retry-facts
- x-spillway-envoy-flags
request_headers_to_remove:
- x-spillway-route
- x-envoy-internal
- x-forwarded-proto
