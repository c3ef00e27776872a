#!/usr/bin/env bash
# All headers of the engine are on one include path, so the compiler lets any layer include any other. This fails when
# a layer uses a later one, or includes one that its USES do not lead to, as `prove` would with `analysis`.
set -euo pipefail
cd "$(dirname "$0")/../engine"

read -ra layers < <(grep -oP '^foreach\(layer \K[^)]+' CMakeLists.txt)
declare -A allowed
status=0

complain() {
  echo "$1" >&2
  status=1
}

for layer in "${layers[@]}"; do
  # The command line is no library, and may use them all.
  [[ $layer != cli ]] || continue
  # The headers in include/ are those that applications get.
  allowed[$layer]="include|$layer"
  read -ra uses < <(tr '\n' ' ' < "$layer/CMakeLists.txt" | grep -oP 'bpftrim_layer\(\w+\s+USES\K[a-z\s]+') || uses=()
  for used in "${uses[@]}"; do
    [[ -v allowed[$used] ]] || complain "engine/$layer/CMakeLists.txt: $used is not an earlier layer"
    allowed[$layer]+="|${allowed[$used]:-$used}"
  done
  while read -r line; do
    complain "engine/$line is of no layer that $layer uses"
  done < <(grep -rnoP "^#include \"(?!(${allowed[$layer]})/)[^\"]*/[^\"]*\"" "$layer")
done
exit $status
