#!/usr/bin/env bash
# Files past each limit of engine/support/input_limits.h must get exit code 2 and one line, within 1 GiB of memory.
# With BPFTRIM_TIMES=1, it also prints the processor time of each refusal.

# shellcheck source=test/robustness/common.sh
source "$(dirname "$0")/common.sh"
wrapper=(prlimit --as=$((1 << 30)))
example=$build/examples/firewall.bpf.o

# refuses TEXT ARGUMENT...
refuses() {
  if [[ -n ${BPFTRIM_TIMES-} ]]; then
    local TIMEFORMAT="  %U s user, %S s system: $1"
    time engine "${@:2}"
  else
    engine "${@:2}"
  fi
  ended 2 "$1"
  [[ $errors != *$'\n'* ]] || fail "more than one line: ${errors:0:500}"
}

# refuses_object TEXT: of the assembly on standard input.
refuses_object() {
  assemble hostile.o
  refuses "hostile.o: is over the limit of $1" stats hostile.o --kernel none
}

# takes_object: the same, for one that is within the limits.
takes_object() {
  assemble large.o
  engine stats large.o --kernel none
  ended 0 ''
}

repeat() { head -c "$1" /dev/zero | tr '\0' "$2"; }

# numbered COUNT TEXT: the text COUNT times, with 1, 2 and so on for each &.
numbered() { seq "$1" | sed "s/.*/$2/"; }

# btf TYPES STRING: a section with these types, in which the string has the offset 1.
btf() {
  printf '.section .BTF,""\n.long 0x1eb9f, 24, 0, 2f - 1f, 2f - 1f, 3f - 2f\n1:\n%b\n2:\n.byte 0\n.asciz "%s"\n3:\n' "$@"
}

# Gives a file to each reader in turn.
refuses_as_each_kind() {
  refuses "$1: is over the limit of 128 MiB in an object" stats "$1" --kernel none
  refuses "$1: is over the limit of 128 MiB in an object or a filter" fuse seccomp "$1" -o out.bpf
  refuses "$1: is over the limit of 256 MiB in a rewrite file" apply "$example" --rewrites "$1" -o out.o
  refuses "$1: is over the limit of 256 KiB in a configuration" stats "$example" --config "$1"
  refuses "$1: is over the limit of 128 MiB in a report" stats "$example" --kernel none --base "$1"
  refuses "$1: is over the limit of 64 KiB in a cost profile" optimize "$example" -o out.o --costs "$1"
  refuses "$1: is over the limit of 256 MiB in a dump" bench "$example" "$example" --map "rules=$1"
  refuses "$1: is over the limit of 512 MiB in a file" bench "$example" "$example" --packets "$1"
  printf '\6\0\0\0\0\0\377\177' > allow.bpf
  refuses "$1: is over the limit of 16 MiB in a table" fuse seccomp allow.bpf -o out.bpf --frequencies "$1"
}

test_huge_files() {
  truncate --size 2G huge
  refuses_as_each_kind huge
}

test_endless_files() { refuses_as_each_kind /dev/zero; }

test_pipes() {
  mkfifo silent.o
  refuses 'silent.o: is a pipe that nothing writes to' stats silent.o --kernel none
  engine stats <(sleep 2.5 && cat "$example") --kernel none
  ended 0 ''
}

test_code() {
  printf '.fill 2000001, 8, 0x95\n' | refuses_object '2000000 instruction slots'
  numbered 10001 '.globl f&; f&: exit' | refuses_object '10000 functions'
  numbered 10000 '.globl f&; f&: exit' | takes_object
  chain() { printf '.rept %d\ncall 1f\nexit\n1:\n.endr\nexit\n' $(($1 - 1)); }
  chain 257 | refuses_object '256 levels of calls'
  chain 256 | takes_object
}

test_tables() {
  numbered 4096 '.section s&' | refuses_object '4096 sections'
  numbered 500000 '.globl s&' | refuses_object '500000 symbols'
  { echo .data && numbered 2001 ".long $(numbered 999 'x,' | tr -d '\n')x"; } | refuses_object '2000000 relocations'
  { echo '.section maps,"aw"' && numbered 10001 'm&: .zero 20'; } | refuses_object '10000 maps'
}

test_small_objects_that_ask_for_much() {
  printf '.bss\n.zero 0x40000001\n' | refuses_object '1024 MiB of zeroed globals'
  { program p && printf '.bss\n.zero 0x40000000\n'; } | takes_object
  { program p && printf '.section maps,"aw"\nall: .long 2, 4, -1, -1, 0\n'; } | takes_object
  echo '[{"key": ["0x00", "0x00", "0x00", "0x00"], "value": 0}]' > dump.json
  refuses 'dump.json: is over the limit of 256 MiB of keys and values' bench large.o large.o --map all=dump.json

  echo ".globl $(repeat 65537 n)" | refuses_object '64 KiB in one name'
  printf '.rept 2000\nr1 = .Lx ll\n.endr\nexit\n.section %s,"a"\n.Lx: .byte 0\n' "$(repeat 60000 n)" |
    refuses_object '64 MiB of names'
}

test_btf() {
  local most_fields='.long 0, 0x400ffff, 0\n'
  btf ".rept 16\n$most_fields.zero 12 * 0xffff\n.endr" '' | refuses_object '1000000 types and members'
  btf "$most_fields.fill 3 * 0xffff, 4, 1" "$(repeat 60000 n)" | refuses_object '64 MiB of names'
  btf '.long 1, 0x7000000, 0' "$(repeat 65537 n)" | refuses_object '64 KiB in one name'
  {
    btf '' ''
    printf '.section .BTF.ext,""\n.long 0x1eb9f, 24, 0, 12 + 8 * 1000001, 0, 0, 8, 0, 1000001\n.zero 8 * 1000001\n'
  } | refuses_object '1000000 records in .BTF.ext'
  {
    program p && btf '.long 0, 0x1000000, 4, 32' "xdp\", \"$(numbered 256 '0:' | tr -d '\n')0"
    printf '.section .BTF.ext,""\n.long 0x1eb9f, 32, 0, 0, 0, 0, 0, 28, 16, 1, 1, 0, 1, 5, 0\n'
  } | refuses_object '256 levels of types'
}

test_nested_json() {
  { repeat 30000 '[' && repeat 30000 ']'; } > deep.json
  local cause='is over the limit of 128 levels of brackets'
  refuses "$cause" bench "$example" "$example" --map rules=deep.json
  refuses "$cause" stats "$example" --kernel none --base deep.json
  refuses "$cause" optimize "$example" -o out.o --costs deep.json
  # Brackets in a string do not count, even after an escaped quote.
  echo "[\"\\\"$(repeat 200 '[')\"]" > text.json
  refuses 'it is no bpftrim report' stats "$example" --kernel none --base text.json
}

test_configurations() {
  refuses_config() { cat > hostile.yml && refuses "$1" stats "$example" --config hostile.yml; }
  # Each line names the one before it ten times.
  aliases() {
    echo "a0: &a0 $1"
    for i in {1..9}; do echo "a$i: &a$i [$(numbered 10 "*a$((i - 1))" | paste -sd,)]"; done
  }
  aliases x | refuses_config 'over the limit of 200000 values'
  aliases "$(repeat 200000 x)" | refuses_config 'over the limit of 64 MiB of names and text'
  echo "a: $(repeat 17 '[')$(repeat 17 ']')" | refuses_config 'over the limit of 16 levels'
  echo "a: $(repeat 100000 '[')$(repeat 100000 ']')" | refuses_config 'hostile.yml:1: '
  echo '{"version": 1},' | refuses_config 'hostile.yml:1: is not valid YAML or JSON: a stray comma'
}

test_rewrite_files() {
  {
    echo 'bpftrim-rewrites 2'
    numbered 4097 "fusion tail-calls &.o\nfrom $(repeat 32 0) in.o"
  } > steps
  refuses 'is over the limit of 4096 fusions' apply "$example" --rewrites steps -o out.o
}

run_cases
