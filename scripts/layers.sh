#!/usr/bin/env bash
# All headers of the engine are on one include path, so the compiler lets any layer include any other. This holds each
# layer to the USES of engine/CMakeLists.txt, the trusted base to itself, and Z3 and libelf each to one layer.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../engine"

trusted='support|bpf|elf|smt|proof(/\w+)*'
declare -A reach
status=0

complain() {
  echo "engine/${1#./}" >&2
  status=1
}

# Prints the lines of some folders' own files that match a pattern.
lines_of() {
  local pattern=$1
  shift
  find "$@" -maxdepth 1 \( -name '*.cpp' -o -name '*.h' \) -exec grep -HnP "$pattern" {} + || true
}

words_after() { grep -oP "\b$1 \K[a-z/ ]+" <<< "$2" || true; }

listed=(include include/bpftrim cli proof kernel/guest formats/profiles)
while read -r layer line; do
  folders=("$layer")
  for folder in $(words_after SUBFOLDERS "$line"); do folders+=("$layer/$folder"); done
  listed+=("${folders[@]}")
  # The headers in include/ are those that applications get, and those directly in proof/ belong to all checkers.
  reach[$layer]=$(IFS='|' && echo "include/bpftrim|${folders[*]}")
  [[ $layer != proof/* ]] || reach[$layer]+='|proof'
  for used in $(words_after USES "$line"); do
    [[ -v reach[$used] ]] || complain "CMakeLists.txt: $used is not above $layer"
    [[ ! $layer =~ ^($trusted)$ || $used =~ ^($trusted)$ ]] || complain "CMakeLists.txt: $layer is trusted, and $used is not"
    reach[$layer]+="|${reach[$used]:-$used}"
  done
  while read -r found; do
    complain "$found is of no layer that $layer uses"
  done < <(lines_of "^#include \"(?!(${reach[$layer]})/\w+\.h\")[^\"]*/" "${folders[@]}")
done < <(grep -oP '^bpftrim_layer\(\K[^)]+' CMakeLists.txt)

while read -r found; do
  complain "$found is outside the trusted base"
done < <(lines_of "^#include \"(?!($trusted)/\w+\.h\")" proof)

while read -r folder; do
  [[ " ${listed[*]} " == *" $folder "* ]] || complain "$folder is in no layer of CMakeLists.txt"
done < <(find . -mindepth 1 -type d -printf '%P\n')

while read -r found; do
  complain "$found is outside the layer that wraps this library"
done < <(grep -rnP '^#include <z3' . --exclude-dir=smt; grep -rnP '^#include <(libelf|gelf)\.h' . --exclude-dir=elf)

# Code gets into an object only through the writers in proof/, which take the checkers' tokens.
while read -r found; do
  complain "$found writes code that no token vouches for"
done < <(grep -rnP '\b(with_code|with_mixed_code|with_additions)\(' . --exclude-dir={elf,proof})
exit $status
