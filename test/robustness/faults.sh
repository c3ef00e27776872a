#!/usr/bin/env bash
# Whatever ends a run, each output is the old one or the new one, and nothing else stays behind.

# shellcheck source=test/robustness/common.sh
source "$(dirname "$0")/common.sh"

# In the order in which they are replaced.
outputs=(steps a.o b.o report.json)
optimize=(optimize a.o b.o -o out --rewrites out/steps --report out/report.json --jobs 2)
quickly=(--kernel none --time 0)

# Makes the inputs, and in old/ and new/ what out/ holds before and after a run.
prepare() {
  program a | assemble a.o
  { program b && printf '.data\n.fill 200000, 1, 1\n'; } | assemble b.o
  mkdir old
  for file in "${outputs[@]}"; do printf '# old\nbpftrim-rewrites 2\nend\n' > "old/$file"; done
  run_anew "${quickly[@]}"
  ended 0 ''
  mv out new
}

run_anew() {
  mkdir -p out
  find out -mindepth 1 -delete
  cp old/* out
  engine "${optimize[@]}" "$@"
}

# A letter for each output: o if old, n if new, and ? if neither. Then + if there are other files.
state() {
  for file in "${outputs[@]}"; do
    if cmp -s "old/$file" "out/$file"; then
      printf o
    elif cmp -s "new/$file" "out/$file" || [[ $file == *.json && $(tail -n 1 "out/$file") == '}' ]]; then
      printf n
    else
      printf '?'
    fi
  done
  [[ $(find out -mindepth 1 | wc -l) == "${#outputs[@]}" ]] || printf +
}

# left PATTERN CAUSE
left() { [[ $(state) =~ ^($1)$ ]] || fail "$2 left $(state), not $1"; }

# Sets `calls` to each call on files from the first output on, as its name and its number among those of that name.
list_calls() {
  strace -o /dev/null true 2> /dev/null || skip 'strace is missing, or may not trace here'
  wrapper=(strace -o trace -e 'trace=/^(open|link|rename|write|fchmod|fsync|close)')
  run_anew "${quickly[@]}"
  grep -q 'linkat.* = 0' trace || skip "$scratch takes no files without a name"
  mapfile -t calls < <(awk -F'(' '/O_TMPFILE/ { on = 1 } NF > 1 && ++seen[$1] && on { print $1 ":when=" seen[$1] }' trace)
}

# run_with CALL FAULT
run_with() {
  wrapper=(strace -o /dev/null -e "inject=$1:$2")
  run_anew "${quickly[@]}"
}

test_a_signal_at_each_call() {
  prepare
  list_calls
  for call in "${calls[@]}"; do
    run_with "$call" signal=KILL
    ended 137 ''
    # Only between naming a draft and renaming it can anything part the outputs, or leave a draft.
    if [[ $call =~ ^(link|rename) ]]; then left 'n*o*\+?' "KILL at $call"; else left '(ooo|nnn)o|nnnn' "KILL at $call"; fi
    for signal in TERM INT; do
      run_with "$call" signal=$signal
      left '(ooo|nnn)o|nnnn' "$signal at $call"
    done
  done
}

test_no_room_at_each_call() {
  prepare
  list_calls
  for call in "${calls[@]}"; do
    [[ $call =~ ^(write|fsync|link) ]] || continue
    run_with "$call" error=ENOSPC
    ended 3 'cannot be written: No space left on device'
    if [[ $errors =~ report.json|standard\ output ]]; then left 'nnn[on]' "$call"; else left oooo "$call"; fi
  done
}

test_a_file_system_without_nameless_files() {
  prepare
  list_calls
  run_with "${calls[0]}" error=EOPNOTSUPP
  ended 0 ''
  left nnnn 'a draft with a name'
  wrapper=(prlimit --fsize=65536 "${wrapper[@]}")
  run_anew "${quickly[@]}"
  ended 3 'File too large'
  left oooo 'a draft with a name, and then a failure,'
}

test_a_full_disk() {
  prepare
  unshare --mount mount -t tmpfs none old 2> /dev/null || skip 'mounting a small disk needs root'
  mkdir out
  # shellcheck disable=SC2016
  wrapper=(unshare --mount bash -c 'mount -t tmpfs -o size=64k none out && cp old/* out && "$@"
    code=$?; cp -a out after; exit $code' -)
  engine "${optimize[@]}" "${quickly[@]}"
  ended 3 'out/b.o: cannot be written: No space left on device'
  rmdir out && mv after out
  left oooo 'a full disk'
}

test_a_limit_on_file_size() {
  prepare
  wrapper=(prlimit --fsize=65536)
  run_anew "${quickly[@]}"
  ended 3 'out/b.o: cannot be written: File too large'
  left oooo 'the limit'
}

test_a_full_disk_for_the_log() {
  program a | assemble a.o
  code=0
  errors=$("$bpftrim" stats a.o --kernel none --json 2>&1 > /dev/full) || code=$?
  ended 3 'standard output cannot be written'
  "$bpftrim" stats missing.o 2> /dev/full || code=$?
  ended 2 ''
}

test_more_outputs_than_descriptors() {
  program a | assemble a.o
  tee {1..400}.o < a.o > /dev/null
  wrapper=(prlimit --nofile=300)
  engine optimize ./*.o -o out "${quickly[@]}"
  ended 0 ''
  [[ $(find out -type f | wc -l) == 401 ]] || fail 'there are other files than the outputs'
  cat ./*.o | cmp - <(cat out/*.o)
}

# squeeze ARGUMENT...: with ever less memory, until the run fails. What it writes until then must be proved.
squeeze() {
  for mebibytes in 400 200 {140..20..-10}; do
    echo old > out.o
    wrapper=(prlimit --as=$((mebibytes << 20)) --core=0)
    engine "$@"
    ((code == 0)) || break
    "$bpftrim" verify "$2" out.o --rewrites steps > /dev/null
  done
  [[ $(ls -A) == $'out.o\nsteps' && $(< out.o) == old ]] || fail "$1 in $mebibytes MiB left: $(ls -A)"
}

test_a_solver_out_of_memory() {
  local input=$build/examples/fuse/meter.bpf.o
  "$bpftrim" optimize "$input" -o out.o --rewrites steps --kernel none --time 5 > /dev/null
  squeeze apply "$input" -o out.o --rewrites steps --jobs 1
  ended 3 ''
  squeeze optimize "$input" -o out.o --rewrites steps --kernel none --time 5 --jobs 2
}

# x * y is (x & y) * (x | y) + (x & ~y) * (~x & y), which is far beyond the solver.
test_a_solver_out_of_time() {
  product() { printf '.section raw_tp,"ax"\n.globl p\np: r0 = *(u64 *)(r1 + 0); r2 = *(u64 *)(r1 + 8); %s; exit\n' "$*"; }
  product 'r3 = r0; r3 &= r2; r4 = r0; r4 |= r2; r3 *= r4;' \
    'r4 = r0; r4 ^= -1; r4 &= r2; r2 ^= -1; r0 &= r2; r0 *= r4; r0 += r3' | assemble a.o
  product 'r0 *= r2' | assemble b.o
  engine verify a.o b.o --time 0.5
  ended 3 ''
  engine optimize a.o -o out.o --rewrites steps --kernel none --time 0.5
  ended 0 ''
  engine verify a.o out.o --rewrites steps
  ended 0 ''
}

# await COMMAND...
await() {
  for _ in {1..3000}; do
    if "$@"; then return; fi
    sleep 0.1
  done
  fail "it never came true that $*"
}

# Starts a run that has a VM, and sets `run` and `qemu` to their process ids.
start_with_vm() {
  command -v qemu-system-x86_64 > /dev/null || skip 'qemu-system-x86_64 is not installed'
  cp -r old out
  BPFTRIM_ACCEL=tcg "$bpftrim" "${optimize[@]}" --kernel 5.10 --time 600 > /dev/null 2> errors &
  run=$!
  trap 'kill -KILL "$run" 2> /dev/null || true' EXIT
  await find_qemu
}

find_qemu() {
  [[ -e /proc/$run ]] || fail "the run has ended: $(< errors)"
  qemu=$(pgrep --parent "$run" qemu)
}

has_ended() { [[ $(ps -o state= -p "$1") != [!Z]* ]]; }

finish() {
  code=0
  wait "$run" 2> /dev/null || code=$?
  errors=$(< errors)
  await has_ended "$qemu"
}

test_a_vm_ends_with_its_run() {
  prepare
  for signal in KILL TERM; do
    start_with_vm
    kill -STOP "$qemu" # So that it cannot end of its own accord.
    kill -"$signal" "$run"
    finish
    left oooo "$signal"
    rm -r out
  done
}

test_a_vm_that_dies_while_booting() {
  prepare
  start_with_vm
  kill -KILL "$qemu"
  finish
  ended 3 'kernel 5.10 did not start'
  left oooo 'a dead VM'
}

# The search catches SIGTERM, which has the number 15.
is_searching() { (((16#$(awk '/^SigCgt/ { print $2 }' "/proc/$run/status") >> 14) & 1)); }

test_a_vm_that_dies_during_the_search() {
  prepare
  cp "$build/examples/balancer.bpf.o" a.o
  start_with_vm
  await is_searching
  kill -KILL "$qemu"
  kill -TERM "$run"
  finish
  ended 3 'kernel 5.10 failed'
  left oooo 'a dead VM'
}

run_cases
