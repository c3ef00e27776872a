#!/usr/bin/env bash
# Runs a command for which the scripts beside this one can build and run images of the other machine. QEMU is
# registered only in a user namespace that ends with the command. That takes root, podman and Linux 6.7.
# Usage: emulated.sh COMMAND...
set -euo pipefail

if ((EUID != 0)) || [[ ${CONTAINER:-podman} != podman ]]; then
  echo "$0: this needs root and podman. Otherwise install qemu-user-static, which registers QEMU for the machine" >&2
  exit 1
fi
"$(dirname "$0")/../scripts/install-packages.sh" emulation
other=$([[ $(uname -m) == aarch64 ]] && echo x86_64 || echo aarch64)

# It keeps the namespaces for as long as its input is open.
coproc holder { exec unshare --user --mount sh -c 'echo && exec cat'; }
read -r -u "${holder[0]}"
# shellcheck disable=SC2154 # coproc sets it.
process=/proc/$holder_PID
for map in uid_map gid_map; do echo '0 0 4294967295' > "$process/$map"; done
nsenter --user="$process/ns/user" --mount="$process/ns/mnt" sh -ec '
  mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
  cat > /proc/sys/fs/binfmt_misc/register' < "/usr/lib/binfmt.d/qemu-$other.conf"

EMULATING_NAMESPACE=$process/ns/user "$@"
