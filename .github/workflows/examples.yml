# The Action of this very commit, on the programs in examples/. It builds its image whenever the engine has changed.
name: Examples

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

jobs:
  optimize:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: make examples
      - id: bpftrim
        uses: ./
        with:
          objects: build/examples/*.bpf.o
          base-command: make examples
          time-budget: 30
          kernels: 5.10 6.12
          max-instructions: 1000
          max-verifier-work: 50%
          comment: changes
          deliver: artifact
      - name: Require a gain
        env:
          BEFORE: ${{ steps.bpftrim.outputs.slots-before }}
          AFTER: ${{ steps.bpftrim.outputs.slots-after }}
        run: test "$AFTER" -lt "$BEFORE"
