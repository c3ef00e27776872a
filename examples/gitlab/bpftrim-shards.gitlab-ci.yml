# Spreads the search over parallel jobs, and has bpftrim-optimize merge their steps. Include it after
# bpftrim.gitlab-ci.yml, whose time-budget then holds for each shard. See docs/gitlab.md.
spec:
  inputs:
    shards:
      description: The number of parallel jobs.
      type: number
      default: 4
    build-job:
      description: The job that has the objects among its artifacts.
      default: build
    merge-time-budget:
      description: Seconds that the merging job may search. With 0 it only proves and loads what the shards found.
      type: number
      default: 30
---
bpftrim-shard:
  extends: .bpftrim-search
  parallel: $[[ inputs.shards ]]
  # A lost shard costs only its gains.
  allow_failure: true
  cache:
    policy: pull
  script:
    - mkdir -p bpftrim-shards
    - >-
      bpftrim optimize $BPFTRIM_OBJECTS -o bpftrim-out/objects/ --time "$BPFTRIM_TIME"
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --rewrites "bpftrim-shards/$CI_NODE_INDEX.rewrites"
      $(reuse bpftrim-out/bpftrim.rewrites) $BPFTRIM_OPTIMIZE_OPTIONS
  artifacts:
    paths: [bpftrim-shards/]
    expire_in: 1 week

bpftrim-optimize:
  variables:
    BPFTRIM_TIME: '$[[ inputs.merge-time-budget ]]'
  needs:
    - job: $[[ inputs.build-job ]]
    - job: bpftrim-baseline
      optional: true
    - job: bpftrim-shard
