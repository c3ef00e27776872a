#!/bin/sh
# Installs packages into the image, and leaves none of apt's own files there.
# Usage: satisfy DEPENDENCY...
set -eu

apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq satisfy --yes --no-install-recommends "$@" > /dev/null
apt-get clean
rm -rf /var/lib/apt/lists/* /var/cache/debconf/*-old /var/lib/dpkg/*-old /var/log/apt /var/log/dpkg.log
