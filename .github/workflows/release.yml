# Builds and tests the engine of each machine, pushes those very images, and has scripts/release.ts tag and publish the
# commit that this was started on. docs/install.md lists the repository settings that this needs.
name: Release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version of CMakeLists.txt, such as 1.2.3, or a prerelease of it, such as 1.2.3-rc.1
        required: true

permissions: {}

# Two releases must not move the major tag at once.
concurrency: release

env:
  VERSION: ${{ inputs.version }}

defaults:
  run:
    shell: bash

jobs:
  # Before anything is pushed under the version's name.
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Require a new version and a registry
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
        run: |
          refuse() { echo "::error::$1" && exit 1; }
          own=$(grep -oP '^project\(bpftrim VERSION \K\S+' CMakeLists.txt)
          [[ $VERSION =~ ^"$own"(-[a-z0-9]+(\.[a-z0-9]+)*)?$ ]] || refuse "The version must be $own or a prerelease of it"
          [[ -z $(git tag --list "v$VERSION") ]] || refuse "The tag v$VERSION exists"
          [[ -n $REGISTRY ]] || refuse 'Set the repository variable IMAGE_REGISTRY to the host of a container registry'
      - name: Require a fresh bundle
        run: npm ci --ignore-scripts && node scripts/bundle.js --check

  # Each on a runner of its own machine, since only there the tests can boot the guests at their usual speed.
  build:
    needs: check
    strategy:
      matrix:
        include:
          - { machine: amd64, runner: ubuntu-24.04 }
          - { machine: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      CONTAINER: docker
      MACHINE: ${{ matrix.machine }}
      IMAGE: localhost/bpftrim:${{ matrix.machine }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        env:
          BASE: debian:13-slim
        run: |
          labels=(--label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY")
          labels+=(--label "org.opencontainers.image.revision=$GITHUB_SHA")
          labels+=(--label "org.opencontainers.image.version=$VERSION")
          docker/build.sh "$IMAGE-slim" "${labels[@]}" --target slim --pull
          docker/build.sh "$IMAGE" "${labels[@]}"
      # That includes the binary, on the runner's Ubuntu.
      - name: Test
        run: |
          make examples
          docker/test.sh "$IMAGE" build/examples/firewall.bpf.o
      - name: Pack
        run: |
          mkdir "$RUNNER_TEMP/built"
          docker/portable.sh "$IMAGE" > "$RUNNER_TEMP/built/bpftrim-linux-$MACHINE.tar.gz"
          docker save --output "$RUNNER_TEMP/built/images-$MACHINE.tar" "$IMAGE" "$IMAGE-slim"
      - uses: actions/upload-artifact@v4
        with:
          name: images-${{ matrix.machine }}
          path: ${{ runner.temp }}/built/*.tar
          retention-days: 7
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.machine }}
          path: ${{ runner.temp }}/built/*.tar.gz
          retention-days: 7

  # Nothing is published unless both have passed.
  push:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      packages: write
    outputs:
      image: ${{ steps.push.outputs.image }}
      image-slim: ${{ steps.push.outputs.image-slim }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: images-*
          merge-multiple: true
      - name: Push
        id: push
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          REGISTRY_USER: ${{ vars.IMAGE_REGISTRY_USER || github.actor }}
          # The job's own token is only for GitHub's registry, where no user is set.
          REGISTRY_PASSWORD: ${{ secrets.IMAGE_REGISTRY_PASSWORD || (!vars.IMAGE_REGISTRY_USER && github.token) || '' }}
        run: |
          docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<< "$REGISTRY_PASSWORD"
          trap 'docker logout "$REGISTRY"' EXIT
          for machine in amd64 arm64; do docker load --input "images-$machine.tar"; done
          for kind in '' -slim; do
            image=$REGISTRY/${GITHUB_REPOSITORY,,}:$VERSION$kind
            for machine in amd64 arm64; do
              docker tag "localhost/bpftrim:$machine$kind" "$image-$machine"
              docker push "$image-$machine"
            done
            docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
            digest=$(docker buildx imagetools inspect --format '{{json .Manifest}}' "$image" | jq --raw-output .digest)
            echo "image$kind=$image@$digest" >> "$GITHUB_OUTPUT"
          done

  # A job of its own, so that the build runs without the right to write to the repository.
  publish:
    needs: push
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    env:
      IMAGE: ${{ needs.push.outputs.image }}
      SLIM_IMAGE: ${{ needs.push.outputs.image-slim }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          merge-multiple: true
          path: build/assets
      - name: Pull the image as the Action will, without a login
        run: docker pull --quiet "$SLIM_IMAGE" || echo "::warning::Make $SLIM_IMAGE public, or the Action cannot pull it"
      - run: npm ci --ignore-scripts && make build/release.mjs
      - name: Tag and publish
        env:
          GITHUB_TOKEN: ${{ secrets.RELEASE_TOKEN || github.token }}
        run: |
          echo "$IMAGE" > build/assets/image.txt
          node build/release.mjs "$VERSION" "$SLIM_IMAGE" build/assets
