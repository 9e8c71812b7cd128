// Package crd holds the CustomResourceDefinitions, for validating objects without a cluster.
package crd

import "embed"

// Files has one CustomResourceDefinition in each file that matches Glob.
//
//go:embed bases/*.yaml
var Files embed.FS

// Glob matches every file in Files.
const Glob = "bases/*.yaml"
