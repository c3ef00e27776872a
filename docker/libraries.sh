#!/usr/bin/env bash
# Adds to the build stage the libraries of another machine that an engine for ARCHITECTURE links. An empty one is
# this machine's.
# Usage: libraries.sh ARCHITECTURE
set -euo pipefail

own=$(dpkg --print-architecture)
target=${1:-$own}

if [[ $target == "$own" ]]; then
  scripts/cross-libraries.sh build/cross
else
  scripts/cross-libraries.sh build/cross "$own"
  # shellcheck disable=SC2016 # dpkg-query expands these.
  mapfile -t libraries < <(grep '^build ' scripts/packages.txt | grep -o '[^ ]*-dev\b' |
    xargs dpkg-query --show --showformat='${Package}:${Architecture}\n' | sed -n "s/:$own\$/:$target/p")
  dpkg --add-architecture "$target"
  apt-get -qq update
  DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends "${libraries[@]}" > /dev/null
fi
# That script only warns, and an image must boot the guests of both machines.
test -d build/cross/usr
