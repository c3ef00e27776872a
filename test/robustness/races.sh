#!/usr/bin/env bash
# Runs what has threads under ThreadSanitizer, which ends a run at its first finding.
# Usage: test/robustness/races.sh BUILD SECONDS
set -euo pipefail
bpftrim=$1/races/bpftrim
objects=("$1"/examples/fuse/{blocklist,meter}.bpf.o)
out=$1/races/out
export TSAN_OPTIONS=halt_on_error=1
rm -rf "$out"

"$bpftrim" optimize "${objects[@]}" -o "$out" --rewrites "$out/steps" --report "$out/report.json" --kernel none \
  --time "$2" --jobs 4
"$bpftrim" verify "${objects[@]}" "$out" --rewrites "$out/steps" --jobs 4

# A signal stops the solvers from another thread, in a run that starts from the recorded steps.
timeout --preserve-status --signal=INT $(($2 / 2)) "$bpftrim" optimize "${objects[@]}" -o "$out" \
  --rewrites "$out/steps" --kernel none --time 10000 --jobs 4
