package clusterstatus

// The operator's reasons that change the diagnosis. A test holds them to docs/api.md.
const (
	reasonCallersMissing = "CallersMissing"
	reasonScaledToZero   = "ScaledToZero"
	reasonNotReported    = "NotReported"
)

// readyCauses has the reasons for not being Ready that no edit to the policy would mend.
var readyCauses = map[string]Cause{
	"NoReadyPods": TheGateway, "RolloutFailed": TheGateway, "PodUnreachable": TheGateway,
	"PolicyRejected": TheGateway, "ApplyFailed": TheOperator,
	// These pass by themselves, or follow from the gateway's own finding.
	"Progressing": None, "GatewayNotReady": None,
}
