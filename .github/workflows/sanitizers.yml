# These builds take too long for each pull request. There, `make test` replays the seeds of the fuzz targets.
name: Sanitizers

on:
  schedule:
    - cron: '17 3 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        target: [fuzz, test-races]
    container:
      image: debian:13
      # ThreadSanitizer turns off the randomization of its addresses.
      options: --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: bash scripts/install-packages.sh make
      - run: make "$TARGET" FUZZ_SECONDS=300 RACE_SECONDS=600
        env:
          TARGET: ${{ matrix.target }}
      - if: failure() && matrix.target == 'fuzz'
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: build/fuzz/findings
