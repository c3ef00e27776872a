# A long search on four runners. Each searches its share, and the last job proves their steps again, has the kernels
# check the whole, and offers the result. A shard that fails or times out costs only its own gains.
name: bpftrim, sharded

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: bpftrim-sharded

jobs:
  search:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install --yes clang libbpf-dev
      - run: make
      - uses: OWNER/bpftrim@v0
        with:
          objects: build/*.bpf.o
          time-budget: 900
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  merge:
    needs: search
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install --yes clang libbpf-dev
      - run: make
      - uses: actions/download-artifact@v6
        continue-on-error: true
        with:
          pattern: bpftrim-shard-*
          path: shards
      - uses: OWNER/bpftrim@v0
        with:
          objects: build/*.bpf.o
          time-budget: 60
          reuse: shards/**/*.rewrites
