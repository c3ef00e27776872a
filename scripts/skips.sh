#!/usr/bin/env bash
# Fails if the last `make test` skipped a test that test/allowed-skips.txt does not name.
# Usage: skips.sh BUILD [ALLOWED]...
set -euo pipefail

list=$(dirname "$0")/../test/allowed-skips.txt
skips=$(cat "$1/skips-engine.txt" "$1/skips-action.txt")
allowed=$(printf '%s\n' "${@:2}" | cat "$list" - | grep -vE '^(#|$)')

if unexpected=$(printf %s "$skips" | grep -vF "$allowed"); then
  printf '%s\nThese skips are not in test/allowed-skips.txt.\n' "$unexpected" >&2
  exit 1
fi
