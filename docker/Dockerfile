# The engine with QEMU and bpftool. The target `slim` is just that, and the default one adds guest kernels. Build from
# the repository's root: see docs/install.md.
#
# Docker's classic builder must be able to build this. It has no `RUN --mount` and no BUILDPLATFORM, leaves TARGETARCH
# empty, and builds every stage before the target.
ARG BASE=debian:13-slim
# The base for the machine that builds, where BASE names an image for one machine only.
ARG BUILD_BASE=${BASE}

# build.sh puts this stage on the machine that builds. For another machine, the compiler is then a cross compiler.
FROM ${BUILD_BASE} AS build
WORKDIR /src
COPY docker/dpkg.cfg /etc/dpkg/dpkg.cfg.d/bpftrim
COPY scripts/install-packages.sh scripts/packages.txt scripts/
RUN scripts/install-packages.sh build image-build
ARG TARGETARCH
COPY scripts/cross-libraries.sh scripts/
COPY docker/libraries.sh docker/
RUN docker/libraries.sh "$TARGETARCH"
COPY CMakeLists.txt CMakePresets.json LICENSE packaging.cmake ./
COPY docker/compile.sh docker/
COPY share share
COPY engine engine
RUN docker/compile.sh "$TARGETARCH" /out

FROM ${BASE} AS slim
COPY docker/dpkg.cfg /etc/dpkg/dpkg.cfg.d/bpftrim
COPY docker/satisfy.sh /usr/local/sbin/satisfy
# The second line is what fetches kernels.
RUN satisfy bpftool qemu-system-arm qemu-system-x86 \
            ca-certificates curl debian-archive-keyring lzop skopeo
COPY --from=build /out/depends /usr/share/bpftrim/depends
RUN satisfy "$(cat /usr/share/bpftrim/depends)"
COPY --from=build /out/installed /usr/local
# The GitLab templates hand it to a job that has Node.js.
COPY dist/gitlab-note.cjs /usr/local/share/bpftrim/
RUN chmod a+r /usr/local/share/bpftrim/gitlab-note.cjs
LABEL org.opencontainers.image.title="bpftrim" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.description="Makes BPF objects smaller, and proves every change"
# Otherwise the cache follows HOME, which podman points at the caller's mounted folder for a uid that it does not know.
# The default kernel gives the same verdicts on every runner, also where the container may load programs into the host's.
ENV BPFTRIM_CACHE_DIR=/tmp/bpftrim BPFTRIM_DEFAULT_KERNEL=6.12
WORKDIR /work
ENTRYPOINT ["bpftrim"]
CMD ["--help"]

# Of the stock kernels, those that are still to be had.
FROM slim
RUN for kernel in 5.10 6.1 6.12; do \
      BPFTRIM_CACHE_DIR=/usr/share/bpftrim bpftrim kernels fetch --kernel "$kernel" \
        || echo "The image goes without Linux $kernel" >&2; \
    done \
 && chmod -R a+rX /usr/share/bpftrim
