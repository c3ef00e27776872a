# shellcheck shell=bash disable=SC2034
# Sourced by the scripts beside it. CONTAINER names the container engine: podman, or else docker. PLATFORM names the
# image's machine, and emulated.sh sets EMULATING_NAMESPACE.

scripts=$(dirname "${BASH_SOURCE[0]}")/../scripts

if [[ ${CONTAINER:=podman} == podman ]]; then
  "$scripts/install-packages.sh" podman
  # On machines that are sandboxes themselves, podman's default runtime fails, and its default limits exceed theirs.
  container=(podman --runtime runc)
else
  container=("$CONTAINER")
fi
limits=(--ulimit nofile=1024:1024 --ulimit nproc=4096:4096)

own_platform=linux/$([[ $(uname -m) == aarch64 ]] && echo arm64 || echo amd64)
if [[ ! ${PLATFORM:=$own_platform} =~ ^linux/(amd64|arm64)$ ]]; then
  echo "PLATFORM is $PLATFORM, and neither linux/amd64 nor linux/arm64" >&2
  exit 2
fi

# The options of `run` for a container without a network or a capability.
isolated=(--rm --network none --cap-drop all --platform "$PLATFORM" "${limits[@]}")
isolated+=(${EMULATING_NAMESPACE:+--userns "ns:$EMULATING_NAMESPACE"})

has_image() {
  "${container[@]}" image inspect "$1" &> /dev/null
}
