package policy

// The ports of a gateway Pod.
const (
	ServePort = 8080
	AdminPort = 9090
)

// The paths on AdminPort.
const (
	LivePath         = "/healthz"
	ReadyPath        = "/readyz"
	ReportPath       = "/status"
	MetricsPath      = "/metrics"
	EnvoyMetricsPath = "/metrics/envoy"
)

// The unix sockets in the directory that the gateway and Envoy share.
const (
	// XDSSocket is where the gateway serves ADS.
	XDSSocket = "xds.sock"
	// EnvoySocket is where Envoy takes the gateway's requests.
	EnvoySocket = "envoy.sock"
	// EnvoyAdminSocket is Envoy's admin interface.
	EnvoyAdminSocket = "admin.sock"
)

// RouteConfigName is the one route configuration that Envoy asks for.
const RouteConfigName = "providers"

// The headers between the gateway and Envoy. None reaches a caller or a provider.
const (
	// RouteHeader holds a Route's name.
	RouteHeader = "X-Spillway-Route"
	// LocalReplyHeader marks an answer that Envoy made up, with its response flags.
	LocalReplyHeader = "X-Spillway-Envoy-Flags"
	// RetryFactsHeader joins the facts on which Envoy decides to retry.
	RetryFactsHeader = "X-Spillway-Retry-Facts"
	// FailedIDsHeader lists the request ids of the attempts that failed, with spaces between.
	FailedIDsHeader = "X-Spillway-Failed-Ids"
)

// MaxBody is the largest request body in bytes, also after decompression.
const MaxBody = 32 << 20
