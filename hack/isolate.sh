#!/usr/bin/env bash
# Runs a command with no network but loopback, so that a test cannot reach a real
# provider. Where the machine allows no network namespace, it just runs the command.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

for flags in --net "--net --map-root-user"; do
	read -ra unshare <<<"unshare $flags"
	if "${unshare[@]}" ip link set lo up 2>/dev/null; then
		exec "${unshare[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
	fi
done
exec "$@"
