# On a version tag: builds and tests the image of each machine, pushes those very images under one name, and gives its
# digest in the release notes.
# docs/install.md lists the repository settings that this needs.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']

permissions: {}

concurrency: release-${{ github.ref }}

jobs:
  # Each on a runner of its own machine, since only there the tests can boot the guests at their usual speed.
  image:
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
      IMAGE: localhost/bpftrim:${{ matrix.machine }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        env:
          BASE: debian:13-slim
        run: >-
          docker/build.sh "$IMAGE" --pull
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --label "org.opencontainers.image.revision=$GITHUB_SHA"
          --label "org.opencontainers.image.version=${GITHUB_REF_NAME#v}"
      - name: Test
        run: |
          version=$(docker run --rm --network none "$IMAGE" --version)
          if [[ $version != "bpftrim ${GITHUB_REF_NAME#v} "* ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but the engine says $version: see CMakeLists.txt"
            exit 1
          fi
          make examples
          docker/test.sh "$IMAGE" build/examples/firewall.bpf.o
      - run: docker save --output "$RUNNER_TEMP/image.tar" "$IMAGE"
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.machine }}
          path: ${{ runner.temp }}/image.tar
          retention-days: 1

  # Nothing is published unless both have passed.
  push:
    needs: image
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      packages: write
    outputs:
      pinned: ${{ steps.push.outputs.pinned }}
    env:
      REGISTRY: ${{ vars.IMAGE_REGISTRY }}
    steps:
      - name: Name the image
        run: |
          if [[ -z $REGISTRY ]]; then
            echo "::error::Set the repository variable IMAGE_REGISTRY to the host of a container registry"
            exit 1
          fi
          echo "IMAGE=$REGISTRY/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}" >> "$GITHUB_ENV"
      - uses: actions/download-artifact@v4
        with:
          pattern: image-*
      - name: Push
        id: push
        env:
          REGISTRY_USER: ${{ vars.IMAGE_REGISTRY_USER || github.actor }}
          # The job's own token is only for GitHub's registry, where no user is set.
          REGISTRY_PASSWORD: ${{ secrets.IMAGE_REGISTRY_PASSWORD || (!vars.IMAGE_REGISTRY_USER && github.token) || '' }}
        run: |
          docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<< "$REGISTRY_PASSWORD"
          trap 'docker logout "$REGISTRY"' EXIT
          for machine in amd64 arm64; do
            docker load --input "image-$machine/image.tar"
            docker tag "localhost/bpftrim:$machine" "$IMAGE-$machine"
            docker push "$IMAGE-$machine"
          done
          docker buildx imagetools create --tag "$IMAGE" "$IMAGE-amd64" "$IMAGE-arm64"
          digest=$(docker buildx imagetools inspect --format '{{json .Manifest}}' "$IMAGE" | jq --raw-output .digest)
          echo "pinned=$IMAGE@$digest" >> "$GITHUB_OUTPUT"

  # A job of its own, so that the build runs without the right to write to the repository.
  notes:
    needs: push
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      PINNED: ${{ needs.push.outputs.pinned }}
    steps:
      - name: Give out the digest
        run: |
          echo "$PINNED" > image.txt
          printf 'The container image, pinned by its digest:\n\n    %s\n' "$PINNED" | tee notes.md >> "$GITHUB_STEP_SUMMARY"
          if earlier=$(gh release view "$GITHUB_REF_NAME" --json body --jq .body); then
            gh release edit "$GITHUB_REF_NAME" --notes "$earlier"$'\n\n'"$(cat notes.md)"
            gh release upload "$GITHUB_REF_NAME" image.txt --clobber
          else
            gh release create "$GITHUB_REF_NAME" image.txt --verify-tag --notes-file notes.md
          fi
