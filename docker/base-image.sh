#!/usr/bin/env bash
# Makes a minimal Debian 13 image from this machine's Debian mirror, for machines that cannot pull one.
# Usage, as root: base-image.sh NAME
set -euo pipefail

name=$1

if ((EUID != 0)); then
  echo "$0: debootstrap needs root. To pull a base instead: make image BASE=debian:13-slim" >&2
  exit 1
fi
# shellcheck source=docker/container.sh
source "$(dirname "$0")/container.sh"
"$scripts/install-packages.sh" bootstrap

configured_mirror() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p
}

mirror=${BPFTRIM_DEBIAN_MIRROR:-$(configured_mirror)}
if [[ -z $mirror ]]; then
  # apt knows the labels only once it has lists.
  apt-get -qq update || true
  mirror=$(configured_mirror)
fi
if [[ -z $mirror ]]; then
  echo "$0: apt knows no Debian mirror on this machine; set BPFTRIM_DEBIAN_MIRROR to the URL of one" >&2
  exit 1
fi

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

echo "Making $name with debootstrap" >&2
# In a mount namespace of its own, so that an interrupted run leaves nothing mounted.
apart=(unshare --mount)
if [[ -n ${EMULATING_NAMESPACE:-} ]]; then
  # In a user namespace, debootstrap can make no devices. It knows that of LXC.
  apart=(nsenter --user="$EMULATING_NAMESPACE" env container=lxc unshare --mount --pid --fork --mount-proc)
fi
options=(--arch="${PLATFORM#*/}" --variant=minbase --force-check-gpg)
if ! log=$("${apart[@]}" debootstrap "${options[@]}" trixie "$root" "$mirror" 2>&1); then
  tail -n 20 <<< "$log" >&2
  exit 1
fi

# What Debian's slim image leaves out too.
rm -rf "$root"/var/cache/apt/{*.bin,archives/*.deb} "$root"/var/lib/apt/lists/* "$root"/usr/share/{info,locale,man}/*
find "$root/usr/share/doc" -type f ! -name copyright -delete
# They describe this machine.
rm -f "$root"/etc/{hostname,resolv.conf}

machine=(--platform "$PLATFORM")
[[ $CONTAINER != podman ]] || machine=(--arch "${PLATFORM#*/}")
tar -C "$root" -c . | "${container[@]}" import "${machine[@]}" - "$name" > /dev/null
