#!/usr/bin/env bash
# Uses the image as a user would: no network, no capabilities, and a uid that it has never heard of.
# Usage: test.sh NAME OBJECT
set -euo pipefail
# shellcheck source=docker/container.sh
source "$(dirname "$0")/container.sh"
"$scripts/install-packages.sh" image-test

docker=$(realpath "$(dirname "$0")")
image=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
install -m 644 "$2" "$work/in.o"
cd "$work"

if [[ -n ${EMULATING_NAMESPACE:-} ]]; then
  # In a namespace that it has not made, podman knows no other user.
  owner=0:0
elif ((EUID == 0)); then
  owner=54321:54322
  chown "$owner" .
else
  owner=$(id -u):$(id -g)
fi
# An older one may have left Debian's mirror, but the default kernel must be there.
mapfile -t stock < <("${container[@]}" run "${isolated[@]}" "$image" kernels --cached --json |
  jq --raw-output '[.kernels[].name] - ["6.12"] + ["6.12"] | .[]')
kernels=("${stock[@]}")
seconds=3
if [[ $PLATFORM != "$own_platform" ]]; then
  # A QEMU that is itself emulated takes minutes to boot a guest, so only one is booted.
  kernels=(6.12)
  seconds=30
  isolated+=(--env BPFTRIM_VM_TIMEOUT=1200)
fi
options=("${isolated[@]}" --security-opt no-new-privileges --user "$owner" --volume "$work:/work")
if ((EUID != 0)) && [[ $CONTAINER == podman ]]; then options+=(--userns keep-id); fi

bpftrim() { "${container[@]}" run "${options[@]}" "$image" "$@"; }

passed=0
failed=0

# check TITLE COMMAND...
check() {
  local output
  if output=$("${@:2}" 2>&1); then
    echo "ok      $1"
    ((++passed))
  else
    printf 'FAILED  %s\n%s\n' "$1" "$output"
    ((++failed))
  fi
}

# report FILTER: whether a jq filter holds for the report. Shows the report if it does not.
report() {
  jq --exit-status "$1" report.json > /dev/null && return
  cat report.json
  return 1
}

loaded_on() {
  report "any(.kernels[]; .name == \"$1\" and (.release | startswith(\"$1.\")))
    and ([.objects[].programs[].kernels[] | select(.kernel == \"$1\") | .after]
         | length > 0 and all(.loaded and .verified_instructions > 0))"
}

files_belong_to_caller() {
  diff <(printf "%s $owner\n" out.o report.json steps) \
    <(find . -mindepth 1 ! -name in.o -printf '%P %U:%G\n' | LC_ALL=C sort)
}

apply_repeats_result() { bpftrim apply in.o --rewrites steps -o again.o && cmp out.o again.o; }

# With no --kernel and no right to load programs into the host's.
default_kernel_is_a_guest() {
  bpftrim stats out.o --json | jq --exit-status '[.kernels[].name] == ["6.12"] and .objects[0].programs[0].kernels[0].loaded'
}

# These capabilities are all that loading into the host's kernel takes. Without root on the host they grant nothing.
default_kernel_stays_a_guest_with_privilege() {
  "${container[@]}" run "${isolated[@]}" --cap-add bpf --cap-add perfmon --cap-add net_admin \
    --cap-add dac_override --volume "$work:/work:ro" "$image" stats out.o --json |
    jq --exit-status '[.kernels[].name] == ["6.12"]'
}

oldest_guest_has_a_say() {
  bpftrim optimize in.o -o default.o --time 0 --json | jq --exit-status '[.kernels[].name] == ["6.12", "5.10"]'
}

exit_code_gets_out() {
  bpftrim stats missing.o --kernel none
  (($? == 2))
}

bpftool_reads_result() {
  "${container[@]}" run "${options[@]}" --entrypoint bpftool "$image" btf dump file out.o | grep FUNC
}

holds_tools() {
  # shellcheck disable=SC2016 # The container's shell expands it.
  "${container[@]}" run "${options[@]}" --entrypoint sh "$image" -ec '
    for tool in qemu-system-x86_64 qemu-system-aarch64 curl skopeo; do $tool --version; done
    test -s /usr/share/keyrings/debian-archive-keyring.gpg
    test -s /etc/ssl/certs/ca-certificates.crt'
}

kernels_are_for_its_machine() { report "all(.kernels[]; .release | endswith(\"-${PLATFORM#*/}\"))"; }

holds_headers_and_licence() {
  "${container[@]}" run "${options[@]}" --entrypoint cat "$image" \
    /usr/local/include/bpftrim/manifest.h /usr/local/share/doc/bpftrim/copyright
}

holds_schema() {
  cmp <(bpftrim schema) <("${container[@]}" run "${options[@]}" --entrypoint cat "$image" \
    /usr/local/share/bpftrim/bpftrim.schema.json) && bpftrim schema | jq --exit-status .properties.version
}

holds_gitlab_note() {
  "${container[@]}" run "${options[@]}" --entrypoint cat "$image" /usr/local/share/bpftrim/gitlab-note.cjs |
    cmp - "$docker/../dist/gitlab-note.cjs"
}

# The Action asks this first of an image that the workflow names, and gives a container the network only if it fails.
own_kernels_need_no_fetch() {
  diff <(printf '%s\n' "${stock[@]}") \
    <(bpftrim kernels fetch in.o "${stock[@]/#/--kernel=}" --json | jq --raw-output '.kernels[].name')
}

# On this machine's own distribution, through a link, from a folder with a blank in its name.
portable_binary_repeats_result() {
  mkdir 'a b' && "$docker/portable.sh" "$image" | tar -xz -C 'a b' && ln -s "$PWD/a b"/*/bin/bpftrim link &&
    ./link apply in.o --rewrites steps -o portable.o && cmp out.o portable.o &&
    cmp <(./link --version) <(bpftrim --version)
}

check 'optimize succeeds' bpftrim optimize in.o -o out.o --time "$seconds" --rewrites steps --report report.json \
  "${kernels[@]/#/--kernel=}"
check 'the result is smaller' report '.totals.slots_after < .totals.slots_before'
for kernel in "${kernels[@]}"; do
  check "Linux $kernel loaded it" loaded_on "$kernel"
done
check "these are kernels for $PLATFORM" kernels_are_for_its_machine
check "only the files asked for are written, as $owner" files_belong_to_caller
check 'verify proves it' bpftrim verify in.o out.o --rewrites steps
check 'apply gives the same bytes' apply_repeats_result
if [[ $PLATFORM == "$own_platform" ]]; then
  check 'the default kernel is 6.12 in a guest' default_kernel_is_a_guest
  check 'it is 6.12 with the right to load programs too' default_kernel_stays_a_guest_with_privilege
  if [[ ${stock[0]} == 5.10 ]]; then check 'by default 5.10 checks a result too' oldest_guest_has_a_say; fi
  check 'its engine, packed with its libraries, gives the same bytes outside' portable_binary_repeats_result
fi
check 'bad input exits with 2' exit_code_gets_out
check 'bpftool reads the result' bpftool_reads_result
check 'the tools that fetch and boot kernels run' holds_tools
check 'the headers and the licence are there' holds_headers_and_licence
check 'the schema is there, and is the one that it prints' holds_schema
check 'the script for notes on GitLab is there' holds_gitlab_note
check 'its own kernels need no fetch' own_kernels_need_no_fetch

echo "image: $passed passed, $failed failed"
((failed == 0))
