# For a project whose `make` leaves BPF objects in build/. Copy the two templates beside this file to ci/.
include:
  - local: ci/bpftrim.gitlab-ci.yml
    inputs:
      image: REGISTRY/OWNER/bpftrim:VERSION
      objects: build/*.bpf.o
      check-options: --budget instructions=+5% --warn verified-instructions=+10% --warn stack=80%
  # To search on several runners:
  # - local: ci/bpftrim-shards.gitlab-ci.yml
  #   inputs:
  #     shards: 4

# The build must run wherever bpftrim's jobs do.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

build:
  stage: build
  image: debian:13
  before_script:
    - apt-get update && apt-get install --yes make clang libbpf-dev
  script:
    - make
  artifacts:
    paths: [build/*.bpf.o]
