apiVersion: v2
name: spillway
description: Keeps LLM traffic flowing when a model is overloaded
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [llm, gateway, envoy, fallback, operator]
