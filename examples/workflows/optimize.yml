# For a project whose `make` leaves BPF objects in build/. Copy this to .github/workflows/, and set `repository` below
# to where you get bpftrim from.
name: Optimize BPF objects

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  bpftrim:
    runs-on: ubuntu-24.04
    container:
      image: debian:13
      # Lets the engine load programs into the runner's kernel. Without it, use `kernels: none`.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install --yes make clang libbpf-dev
      - uses: actions/checkout@v5
      - run: make

      - uses: actions/checkout@v5
        with:
          repository: OWNER/bpftrim
          path: .bpftrim
      - run: make -C .bpftrim build

      - id: bpftrim
        uses: ./.bpftrim
        with:
          objects: build/*.bpf.o
          time-budget: 60
          kernels: host
          engine: .bpftrim/build/bpftrim
      - uses: actions/upload-artifact@v6
        with:
          name: optimized-objects
          path: ${{ steps.bpftrim.outputs.output-dir }}
