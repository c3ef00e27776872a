name: CI

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        debian: ['12', '13']
    container:
      image: debian:${{ matrix.debian }}
      # The tests load programs into the runner's kernel.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # With zstd, the cache is quicker to pack.
      - run: apt-get -qq update && apt-get -qq install --yes zstd ca-certificates
      # Compiled units, passes of clang-tidy, crates, Go modules and npm packages. The guests' kernels are fetched anew.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/bpftrim-*
            ~/.cache/go-build
            ~/.cargo/registry
            ~/.npm
            ~/go/pkg/mod
          key: debian-${{ matrix.debian }}-${{ github.sha }}
          restore-keys: debian-${{ matrix.debian }}-
      - run: bash .ci/run --no-image
        env:
          CCACHE_COMPILERCHECK: content
          CCACHE_MAXSIZE: 500M

  # Apart from the rest, since the jobs above are containers themselves.
  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # With the classic builder. The workflow Examples builds with BuildKit.
      - run: make test-image CONTAINER=docker BASE=debian:13-slim
        env:
          DOCKER_BUILDKIT: '0'
