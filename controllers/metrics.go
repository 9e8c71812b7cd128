package controllers

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"spillway/api/v1alpha1"
)

var (
	// Scrapers set a label named namespace themselves, to the operator's own.
	conditionGauge = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "spillway_object_condition",
		Help: "A condition of an object: 1 for True, 0 for False and -1 for Unknown.",
	}, []string{"kind", "object_namespace", "name", "condition"})

	conditionValues = map[metav1.ConditionStatus]float64{metav1.ConditionTrue: 1, metav1.ConditionUnknown: -1}

	recordedConditions = []string{
		v1alpha1.ReadyCondition, v1alpha1.StalledCondition, v1alpha1.FallbackActiveCondition, v1alpha1.ProviderIncidentCondition,
	}
)

// recordConditions drops the series of the conditions that are not in the list.
func recordConditions(kind string, key types.NamespacedName, conditions []metav1.Condition) {
	for _, conditionType := range recordedConditions {
		if c := meta.FindStatusCondition(conditions, conditionType); c != nil {
			conditionGauge.WithLabelValues(kind, key.Namespace, key.Name, conditionType).Set(conditionValues[c.Status])
		} else {
			conditionGauge.DeleteLabelValues(kind, key.Namespace, key.Name, conditionType)
		}
	}
}
