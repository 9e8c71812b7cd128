apiVersion: spillway.dev/v1alpha1
kind: Watchdog
metadata:
  name: patient
spec:
  maxWait: 240
