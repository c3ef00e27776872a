# Gates merge requests, writes a note on them, and offers smaller objects. See docs/gitlab.md,
# and .gitlab-ci.yml beside this file.
spec:
  inputs:
    image:
      description: The bpftrim image, best with its digest.
    objects:
      description: The BPF objects as compiled, as shell patterns separated by spaces, such as build/*.bpf.o.
    build-job:
      description: The job that has the objects among its artifacts.
      default: build
    stage:
      default: test
    time-budget:
      description: Seconds for the search and its proofs.
      type: number
      default: 60
    check-options:
      description: More for `bpftrim check`, such as --kernel 5.10 --budget instructions=+5%.
      default: ''
    optimize-options:
      description: More for `bpftrim optimize`, such as --kernel 5.10 or --goal latency.
      default: ''
    declared:
      description: The commands that make what bpftrim.yml declares, separated by spaces, of fuse and specialize.
      default: ''
    growth-label:
      description: The label of a merge request that accepts its growth, or none.
      default: accept-growth
    note:
      description: Whether to write a note on merge requests. That takes the variable BPFTRIM_NOTE_TOKEN.
      type: boolean
      default: true
    note-key:
      description: Names the note. Pipelines with the same key update the same one.
      default: bpftrim
      regex: ^[a-z0-9][a-z0-9-]{0,79}$
    node-image:
      description: An image with Node.js 18 or later and a shell, for the note.
      default: node:24-slim
    curl-image:
      description: An image with curl and a shell, for the baseline. It is smaller than the bpftrim image, which would do too.
      default: buildpack-deps:trixie-curl
---
.bpftrim:
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    # The image's own is bpftrim, and the runner needs a shell.
    entrypoint: ['']
  # The project's defaults are meant for other images.
  inherit:
    default: [tags, retry, timeout, interruptible]
  variables:
    BPFTRIM_OBJECTS: '$[[ inputs.objects ]]'
    BPFTRIM_TIME: '$[[ inputs.time-budget ]]'
    BPFTRIM_CHECK_OPTIONS: '$[[ inputs.check-options ]]'
    BPFTRIM_OPTIMIZE_OPTIONS: '$[[ inputs.optimize-options ]]'
    BPFTRIM_DECLARED: '$[[ inputs.declared ]]'
    BPFTRIM_GROWTH_LABEL: '$[[ inputs.growth-label ]]'
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
  needs:
    - job: $[[ inputs.build-job ]]
    - job: bpftrim-baseline
      optional: true

# Artifacts rather than the cache, since a merge request cannot read the cache of a protected branch.
bpftrim-baseline:
  extends: .bpftrim
  image:
    name: $[[ inputs.curl-image ]]
  variables:
    GIT_STRATEGY: none
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  needs: []
  script:
    - |
      # Without a checkout, nothing has cleaned the folder since the runner's last job.
      rm -rf bpftrim-base
      mkdir bpftrim-base
      target=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
      encoded_target=$(printf %s "$target" | od -An -v -tx1 | tr ' ' % | tr -d '\n')
      # fetch JOB FILE prints the HTTP status. Neither kind of token follows a redirect to another host.
      fetch() {
        job=$1 file=$2
        if [ -n "${BPFTRIM_API_TOKEN:-}" ]; then
          set -- --header "Authorization: Bearer $BPFTRIM_API_TOKEN"
        else
          set -- --data-urlencode "job_token=$CI_JOB_TOKEN"
        fi
        curl --silent --show-error --location --retry 2 --max-time 120 --get --data-urlencode "job=$job" "$@" \
          --output "bpftrim-base/$file" --write-out '%{http_code}' \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/jobs/artifacts/$encoded_target/raw/bpftrim-out/$file" ||
          echo ' and a failed transfer'
      }
      # This one only saves searching.
      [ "$(fetch bpftrim-optimize bpftrim.rewrites)" = 200 ] || rm -f bpftrim-base/bpftrim.rewrites
      status=$(fetch bpftrim-check check.json)
      [ "$status" = 200 ] || rm -f bpftrim-base/check.json
      case $status in
        200)
          echo "The baseline is the report of the last successful pipeline on $target."
          ;;
        401 | 403 | 404)
          echo "There is no baseline (HTTP $status). Either no successful pipeline on $target has saved a report, or"
          echo "this job may not read it: then set the variable BPFTRIM_API_TOKEN to a token with the scope read_api."
          exit 44
          ;;
        *)
          echo "GitLab did not deliver the baseline (HTTP $status). Retry this job."
          exit 1
          ;;
      esac
  # Having none shows as a warning. An outage fails, so that it cannot open the gate.
  allow_failure:
    exit_codes: 44
  artifacts:
    when: always
    paths: [bpftrim-base/]
    expire_in: 1 week

bpftrim-check:
  extends: .bpftrim
  script:
    - |
      base=bpftrim-base/check.json
      if [ ! -f "$base" ]; then
        base=none
        echo "There is no baseline, so budgets on growth only warn. All other budgets hold."
      fi
    - |
      accept=
      case ",${CI_MERGE_REQUEST_LABELS:-}," in
        *",$BPFTRIM_GROWTH_LABEL,"*) [ "${BPFTRIM_GROWTH_LABEL:-none}" = none ] || accept=--accept-growth ;;
      esac
    - mkdir -p bpftrim-out
    - |
      # The image has no Node.js, so it hands the note's script on.
      note=/usr/local/share/bpftrim/gitlab-note.cjs
      if [ -f "$note" ]; then cp "$note" bpftrim-out/; fi
    - >-
      bpftrim check $BPFTRIM_OBJECTS --base "$base" --report bpftrim-out/check.json --junit bpftrim-out/check.xml
      $accept $BPFTRIM_CHECK_OPTIONS
  artifacts:
    when: always
    paths: [bpftrim-out/check.json, bpftrim-out/check.xml, bpftrim-out/gitlab-note.cjs]
    reports:
      junit: bpftrim-out/check.xml

.bpftrim-search:
  extends: .bpftrim
  cache:
    key: bpftrim-$CI_COMMIT_REF_SLUG
    fallback_keys: [bpftrim-$CI_DEFAULT_BRANCH]
    paths: [bpftrim-out/bpftrim.rewrites]
  before_script:
    - |
      # reuse FILE... prints the options for those of the files that exist.
      reuse() {
        for file in "$@" bpftrim-base/bpftrim.rewrites bpftrim.rewrites; do
          if [ -f "$file" ]; then echo "--reuse $file"; fi
        done
      }
    - mkdir -p bpftrim-out

bpftrim-optimize:
  extends: .bpftrim-search
  script:
    - |
      for command in $BPFTRIM_DECLARED; do
        bpftrim "$command" -o bpftrim-out/objects/ --rewrites bpftrim-out/bpftrim.rewrites $(reuse) \
          --report "bpftrim-out/$command.json" $BPFTRIM_OPTIMIZE_OPTIONS || exit
      done
    - >-
      bpftrim optimize $BPFTRIM_OBJECTS -o bpftrim-out/objects/ --time "$BPFTRIM_TIME"
      --rewrites bpftrim-out/bpftrim.rewrites $(reuse bpftrim-shards/*.rewrites)
      --report bpftrim-out/optimize.json $BPFTRIM_OPTIMIZE_OPTIONS
  artifacts:
    paths: [bpftrim-out/objects/, bpftrim-out/bpftrim.rewrites, bpftrim-out/*.json]

# These jobs keep the checkout, which cleans an earlier pipeline's reports from the runner's folder.
.bpftrim-note:
  extends: .bpftrim
  image:
    name: $[[ inputs.node-image ]]
  variables:
    BPFTRIM_NOTE_KEY: '$[[ inputs.note-key ]]'
    NODE_USE_ENV_PROXY: '1'
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && "$[[ inputs.note ]]" == "true"
      when: always
  # The gate decides, and a note that is lost only shows as a warning.
  allow_failure: true
  script:
    - |
      # The runner names this file where the server's certificate is its own.
      if [ -n "${CI_SERVER_TLS_CA_FILE:-}" ]; then export NODE_EXTRA_CA_CERTS="$CI_SERVER_TLS_CA_FILE"; fi
      if [ -f bpftrim-out/gitlab-note.cjs ]; then
        node bpftrim-out/gitlab-note.cjs ${BPFTRIM_NOTE_OPTIONS:-}
      else
        echo "No note is written. Either bpftrim-check did not run, or its image is from before bpftrim wrote notes."
      fi
  artifacts:
    when: always
    paths: [bpftrim-out/summary.md, bpftrim-out/bpftrim-steps.html]

bpftrim-gate-note:
  extends: .bpftrim-note
  variables:
    BPFTRIM_NOTE_OPTIONS: --searching
  needs:
    - job: bpftrim-check
      optional: true

bpftrim-note:
  extends: .bpftrim-note
  needs:
    - job: bpftrim-check
      optional: true
    - job: bpftrim-optimize
      optional: true
    - job: bpftrim-gate-note
      optional: true
      artifacts: false
