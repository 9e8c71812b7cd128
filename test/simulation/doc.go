// Package simulation runs the real gateway on a fake clock, for outages that last
// an hour and fleets that would not fit on one machine. Envoy cannot share that
// clock, so its retries and budget are modelled here; test/gateway checks the real one.
package simulation
