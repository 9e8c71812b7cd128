package controllers

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"spillway/internal/plain"
)

// maxMessage is the API server's bound on an event's note, in bytes. Conditions keep to it too.
const maxMessage = 1024

// condition is zero for one that the object does not have.
func condition(o object, conditionType string) metav1.Condition {
	if c := meta.FindStatusCondition(o.CommonStatus().Conditions, conditionType); c != nil {
		return *c
	}
	return metav1.Condition{}
}

func setCondition(o object, conditionType string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&o.CommonStatus().Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: reason, Message: clip(message, maxMessage), ObservedGeneration: o.GetGeneration(),
	})
}

// keepCondition carries a condition, if the object has it, over to the current generation.
func keepCondition(o object, conditionType string) {
	if c := meta.FindStatusCondition(o.CommonStatus().Conditions, conditionType); c != nil {
		c.ObservedGeneration = o.GetGeneration()
	}
}

func removeCondition(o object, conditionType string) {
	meta.RemoveStatusCondition(&o.CommonStatus().Conditions, conditionType)
}

// clip makes text one plain line of at most limit bytes. One text past its schema's
// bound would fail the whole status write.
func clip(text string, limit int) string {
	const ellipsis = "..."
	if text = plain.Line(text); len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}
