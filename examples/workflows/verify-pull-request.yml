# Checks the bot's pull request without trusting the bot: it rebuilds the originals from the base, and has `bpftrim
# verify` prove that the rewrite file makes the committed objects of them. Copy this to .github/workflows/, and set `env`
# and the compiler as in the workflow that runs the Action. See docs/builds.md.
name: Verify bpftrim's pull request

on:
  pull_request:

permissions:
  contents: read

env:
  # If this is empty, the image is built from SOURCE, which takes minutes.
  IMAGE: ''
  SOURCE: https://github.com/OWNER/bpftrim.git#main
  # Must leave the objects as compiled, without `bpftrim apply`.
  BUILD: make
  # Shell patterns, separated by spaces.
  OBJECTS: build/*.bpf.o
  # Inputs of declared fusions and specializations that OBJECTS does not match, such as seccomp filters. Patterns too.
  FUSION_INPUTS: ''
  # The bot may offer only the fusions and specializations that the base declares here, if the file exists.
  CONFIG: bpftrim.yml
  # From the repository's root, with no slash at the end.
  OUTPUT_DIR: bpftrim-out

defaults:
  run:
    shell: bash

jobs:
  verify:
    if: startsWith(github.head_ref, 'bpftrim/')
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # The merge commit and its parents, of which the first is the base.
          fetch-depth: 2
          lfs: true
          persist-credentials: false

      - name: Install the image
        run: |
          if [[ -n $IMAGE ]]; then
            docker pull --quiet "$IMAGE"
            docker tag "$IMAGE" bpftrim
          else
            docker build --target slim --tag bpftrim --file docker/Dockerfile "$SOURCE"
          fi

      - name: Install the compiler
        run: sudo apt-get update && sudo apt-get install --yes clang libbpf-dev

      # In the workspace, as for the Action, since an object holds the paths of its sources.
      - name: Rebuild the originals from the base
        run: |
          git diff --name-only --no-renames -z HEAD^1 HEAD > "$RUNNER_TEMP/changed"
          git worktree add --quiet --detach "$RUNNER_TEMP/proposed" HEAD
          GIT_LFS_SKIP_SMUDGE=1 git checkout --quiet --detach HEAD^1
          shopt -s globstar
          # The build would take committed objects for up to date.
          for object in $OBJECTS; do rm -f -- "$object"; done
          bash -eo pipefail -c "$BUILD"

      - name: Verify
        run: |
          proposed=$RUNNER_TEMP/proposed
          rewrites=$OUTPUT_DIR/bpftrim.rewrites
          bpftrim() {
            docker run --rm --pull never --network none --user "$(id -u):$(id -g)" --workdir "$PWD" \
              --volume "$PWD:$PWD:ro" --volume "$RUNNER_TEMP:$RUNNER_TEMP" bpftrim "$@" < /dev/null
          }
          status=0
          refuse() {
            printf '::error::%q %s\n' "$1" "$2"
            status=1
          }

          shopt -s globstar
          originals=()
          for object in $OBJECTS; do originals+=("./${object#./}"); done
          # The original has the same path. Below OUTPUT_DIR, it has the shortest path that ends alike.
          original_of() {
            local best='' each
            for each in "${originals[@]}"; do
              if [[ $each == "./$1" || ($1 == "$OUTPUT_DIR"/* && $each == */"${1#"$OUTPUT_DIR"/}") ]]; then
                if [[ -z $best || ${#each} -lt ${#best} ]]; then best=$each; fi
              fi
            done
            echo "$best"
          }

          # Proves all steps, fusions and specializations, also those whose results the pull request does not hold.
          inputs=("${originals[@]}")
          for input in $FUSION_INPUTS; do inputs+=("./${input#./}"); done
          [[ -e $CONFIG ]] || CONFIG=none
          applied=$RUNNER_TEMP/applied
          bpftrim apply "${inputs[@]}" --rewrites "$proposed/$rewrites" --declared-in "$CONFIG" -o "$applied/"

          while IFS= read -r -d '' file; do
            original=$(original_of "$file")
            if [[ -L $proposed/$file ]]; then
              refuse "$file" 'is a symbolic link.'
            elif [[ $file == "$rewrites" || ($file == "$OUTPUT_DIR"/* && ! -e $proposed/$file) ]]; then
              continue
            elif [[ -z $original && $file == "$OUTPUT_DIR"/* && -f $applied/${file#"$OUTPUT_DIR"/} ]]; then
              cmp --silent -- "$applied/${file#"$OUTPUT_DIR"/}" "$proposed/$file" ||
                refuse "$file" 'is not proved to be the fusion or specialization of the rebuilt originals.'
            elif [[ -z $original ]]; then
              refuse "$file" 'is changed, and is neither the rewrite file, a declared result nor an object of the build.'
            elif ! bpftrim verify "$original" "$proposed/$file" --rewrites "$proposed/$rewrites"; then
              refuse "$file" 'is not proved to be what the rewrite file makes of the rebuilt original.'
            fi
          done < "$RUNNER_TEMP/changed"
          exit "$status"
