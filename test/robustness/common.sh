# shellcheck shell=bash
# For the suites of this folder, which take the build folder and optionally the names of some of their cases.
set -euo pipefail

build=$(realpath "$1")
bpftrim=$build/bpftrim
chosen=("${@:2}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# In GoogleTest's words, which `make test` looks for.
skip() {
  printf '%s: Skipped\n%s\n' "$0" "$*"
  exit 0
}

# assemble FILE: from standard input.
assemble() { clang-19 -target bpf -c -x assembler - -o "$1"; }

# program NAME: the assembly of an XDP program with an instruction to spare.
program() { printf '.section xdp,"ax"\n.globl %s\n%s:\nr1 = 1\nr0 = 2\nexit\n' "$1" "$1"; }

# engine ARGUMENT...: runs bpftrim behind the words of `wrapper`, and sets `code` and `errors`.
wrapper=()
engine() {
  code=0
  errors=$({ "${wrapper[@]}" "$bpftrim" "$@" > /dev/null; } 2>&1) || code=$?
}

# ended CODE TEXT: checks the last run of `engine`.
ended() {
  [[ $code == "$1" && $errors == *"$2"* ]] || fail "expected exit $1 and \"$2\", got exit $code and: ${errors:0:500}"
}

# Runs each function named test_* in a shell and a folder of its own.
run_cases() {
  local name status=0
  ((${#chosen[@]} > 0)) || mapfile -t chosen < <(compgen -A function test_)
  for name in "${chosen[@]}"; do
    echo "$name"
    mkdir "$scratch/$name"
    set +e
    (set -e && cd "$scratch/$name" && "$name")
    status=$((status | $?))
    set -e
    rm -rf "${scratch:?}/$name"
  done
  return "$status"
}
