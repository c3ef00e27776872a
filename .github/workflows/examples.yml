# The Action of this very commit, on the programs in examples/.
name: Examples

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  optimize:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      image: debian:13
      # The engine loads programs into the runner's kernel.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the engine and the examples
        run: |
          scripts/install-packages.sh make
          make build examples
      - id: bpftrim
        uses: ./
        with:
          objects: build/examples/*.bpf.o
          time-budget: 30
          kernels: host
          engine: build/bpftrim
      - name: Require a gain
        env:
          BEFORE: ${{ steps.bpftrim.outputs.slots-before }}
          AFTER: ${{ steps.bpftrim.outputs.slots-after }}
        run: test "$AFTER" -lt "$BEFORE"
      - uses: actions/upload-artifact@v6
        with:
          name: optimized-examples
          path: ${{ steps.bpftrim.outputs.output-dir }}
