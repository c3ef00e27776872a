#!/usr/bin/env bash
# Usage: test/fuzz/run.sh BUILD [SECONDS [TARGET...]]
# With SECONDS, runs libFuzzer that long on each target. BUILD/fuzz keeps the corpus, and the inputs that fail.
# Without, replays the seeds in the normal build.
set -euo pipefail
build=$1
seconds=${2-}
targets=("${@:3}")

export BPFTRIM_FUZZ_SEEDS=$build/fuzz-seeds
"$(dirname "$0")/seeds.sh" "$build" "$BPFTRIM_FUZZ_SEEDS"
((${#targets[@]} > 0)) || mapfile -t targets < <(basename -a "$BPFTRIM_FUZZ_SEEDS"/*/)

fuzz() {
  local corpus=$build/fuzz/corpus/$1 log=$build/fuzz/findings/$1.log
  mkdir -p "$corpus" "$build/fuzz/findings"
  if "$build/fuzz/bpftrim_fuzz" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=2048 -malloc_limit_mb=1024 \
    -artifact_prefix="$build/fuzz/findings/$1-" "$corpus" "$BPFTRIM_FUZZ_SEEDS/$1" &> "$log"; then
    echo "$1: $(grep DONE "$log")"
  else
    grep -v '^#[0-9]' "$log" | tail -n 60
    return 1
  fi
}

replay() { "$build/bpftrim_fuzz" "$BPFTRIM_FUZZ_SEEDS/$1"/*; }

failed=()
for target in "${targets[@]}"; do
  export BPFTRIM_FUZZ_TARGET=$target
  if [[ -n $seconds ]]; then fuzz "$target"; else replay "$target"; fi || failed+=("$target")
done
((${#failed[@]} == 0)) || { echo "Failed: ${failed[*]}" >&2 && exit 1; }
