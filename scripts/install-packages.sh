#!/usr/bin/env bash
# Installs what is missing of the given groups of packages.txt. Asks for sudo only if something is.
set -euo pipefail

list=$(dirname "$0")/packages.txt

is_present() {
  if [[ $1 == *=* ]]; then
    command -v "${1%=*}" > /dev/null
    return
  fi
  local package
  for package in ${1//|/ }; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2> /dev/null) =~ (^|$'\n')installed ]] && return
  done
  return 1
}

first_available() {
  local names=${1#*=} package
  for package in ${names//|/ }; do
    [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]] && break
  done
  echo "$package"
}

missing=()
for group in "$@"; do
  entries=$(awk -v group="$group" '$1 == group { $1 = ""; print }' "$list")
  if [[ -z $entries ]]; then
    echo "$list has no group '$group'" >&2
    exit 2
  fi
  for entry in $entries; do
    is_present "$entry" || missing+=("$entry")
  done
done
((${#missing[@]})) || exit 0

if ! command -v apt-get > /dev/null; then
  echo "There is no apt here, so going on as if this system had its equivalents of: ${missing[*]#*=}" >&2
  exit 0
fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  if ! command -v sudo > /dev/null; then
    echo "There is no sudo here. As root, run: $0 $*" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi

echo "Installing ${missing[*]#*=}" >&2
# One unreachable third-party source fails the update, though the packages may well be at hand.
"${apt[@]}" update || echo "apt-get update failed; going on with the lists that it has" >&2
packages=()
for entry in "${missing[@]}"; do
  packages+=("$(first_available "$entry")")
done
"${apt[@]}" install --yes --no-install-recommends "${packages[@]}" > /dev/null
