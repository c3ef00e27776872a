# The engine with QEMU, bpftool and three guest kernels. Build from the repository's root: see docs/install.md.
ARG BASE=debian:13-slim
# The base for the machine that builds, where BASE names an image for one machine only.
ARG BUILD_BASE=${BASE}

# The compiler never runs under emulation. For another machine it is a cross compiler.
FROM --platform=${BUILDPLATFORM} ${BUILD_BASE} AS toolchain
WORKDIR /src
COPY scripts/install-packages.sh scripts/packages.txt scripts/
RUN scripts/install-packages.sh build image-build
ARG TARGETARCH
COPY scripts/cross-libraries.sh scripts/
COPY docker/libraries.sh docker/
RUN docker/libraries.sh "$TARGETARCH"

FROM toolchain AS build
ARG TARGETARCH
COPY CMakeLists.txt CMakePresets.json LICENSE packaging.cmake ./
COPY docker/compile.sh docker/probe.s docker/
COPY share share
COPY engine engine
RUN --mount=type=cache,id=bpftrim-ccache,target=/ccache \
    CCACHE_DIR=/ccache CCACHE_COMPILERCHECK=content CCACHE_MAXSIZE=500M docker/compile.sh "$TARGETARCH" /out

FROM --platform=${TARGETPLATFORM} ${BASE} AS tools
COPY docker/dpkg.cfg /etc/dpkg/dpkg.cfg.d/bpftrim
COPY docker/satisfy.sh /usr/local/sbin/satisfy
# The second line is what fetches kernels.
RUN satisfy bpftool qemu-system-arm qemu-system-x86 \
            ca-certificates curl debian-archive-keyring lzop skopeo

FROM tools AS runtime
COPY --from=build /out/depends /usr/share/bpftrim/depends
RUN satisfy "$(cat /usr/share/bpftrim/depends)"

# The engine fetches the kernels itself, and boots each one with the QEMU that the image will have, unless that QEMU
# would itself be emulated.
FROM runtime AS kernels
ARG BUILDARCH
ARG TARGETARCH
ENV BPFTRIM_CACHE_DIR=/usr/share/bpftrim BPFTRIM_ACCEL=tcg
COPY --from=build /out/installed/bin/bpftrim /out/probe.o /tmp/
RUN set -- --kernel 5.10 --kernel 6.1 --kernel 6.12 \
 && /tmp/bpftrim kernels fetch "$@" \
 && if [ "$BUILDARCH" = "$TARGETARCH" ]; then /tmp/bpftrim stats /tmp/probe.o "$@"; fi \
 && chmod -R a+rX /usr/share/bpftrim

FROM runtime
LABEL org.opencontainers.image.title="bpftrim" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.description="Makes BPF objects smaller, and proves every change"
COPY --from=kernels /usr/share/bpftrim/kernels /usr/share/bpftrim/kernels
COPY --from=build /out/installed /usr/local
# Otherwise the cache follows HOME, which podman points at the caller's mounted folder for a uid that it does not know.
ENV BPFTRIM_CACHE_DIR=/tmp/bpftrim
# The same verdicts on every runner, also where the container may load programs into the host's kernel.
ENV BPFTRIM_DEFAULT_KERNEL=6.12
WORKDIR /work
ENTRYPOINT ["bpftrim"]
CMD ["--help"]
