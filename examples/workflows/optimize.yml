# For a project whose `make` leaves BPF objects in build/. Copy this to .github/workflows/, and replace OWNER by where
# you get bpftrim from. comment-on-forks.yml adds the comment for pull requests from forks.
name: bpftrim

on:
  # Saves the figures that pull requests are compared with, and offers the optimized objects.
  push:
    branches: [main]
  pull_request:
    # The last two are for the label that accepts growth.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  contents: write # The stored figures and the bot's branch. With `read` there is a comment and a gate.
  pull-requests: write

concurrency:
  group: bpftrim-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  bpftrim:
    if: github.event.pull_request.state != 'closed'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install --yes clang libbpf-dev
      - run: make
      - uses: OWNER/bpftrim@v0
        with:
          objects: build/*.bpf.o
          kernels: 5.10 6.12
          max-instructions: +5%
          max-verifier-work: 80% +10%
          # Only where no run has saved the base commit's figures.
          base-command: make
