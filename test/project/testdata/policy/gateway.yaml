apiVersion: spillway.dev/v1alpha1
kind: ModelProvider
metadata: {name: bedrock}
spec: {type: Bedrock, bedrock: {region: us-east-1}, auth: {workloadIdentity: {}}}
---
apiVersion: spillway.dev/v1alpha1
kind: ModelGateway
metadata: {name: claude}
spec: {provider: bedrock, clientAuth: {secretRef: {name: callers}}}
