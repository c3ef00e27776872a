# The engine with QEMU, bpftool and three guest kernels. Build from the repository's root: see docs/install.md.
ARG BASE=debian:13-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/install-packages.sh scripts/packages.txt scripts/
RUN scripts/install-packages.sh build image-build
COPY CMakeLists.txt CMakePresets.json LICENSE packaging.cmake ./
COPY engine engine
RUN --mount=type=cache,id=bpftrim-ccache,target=/ccache \
    export CCACHE_DIR=/ccache CCACHE_COMPILERCHECK=content CCACHE_MAXSIZE=500M \
 && cmake --preset release -DBPFTRIM_TESTS=OFF \
 && cmake --build build --target bpftrim --parallel "$(nproc)" -- -k 0 \
 && cmake --install build --strip --prefix /out/installed
COPY docker/probe.s ./
# dpkg-shlibdeps names the packages of the libraries that the engine links. It insists on a control file.
RUN bpf-as probe.s -o /out/probe.o \
 && mkdir debian && touch debian/control \
 && dpkg-shlibdeps -O /out/installed/bin/bpftrim > substitutions \
 && sed -n 's/^shlibs:Depends=//p' substitutions > /out/depends

FROM ${BASE} AS runtime
ARG DEBIAN_FRONTEND=noninteractive
COPY docker/dpkg.cfg /etc/dpkg/dpkg.cfg.d/bpftrim
COPY --from=build /out/depends /usr/share/bpftrim/depends
RUN apt-get -qq update \
 && apt-get -qq satisfy --yes --no-install-recommends "$(cat /usr/share/bpftrim/depends)" bpftool qemu-system-x86 > /dev/null \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /var/cache/debconf/*-old /var/lib/dpkg/*-old /var/log/apt /var/log/dpkg.log

# The engine fetches the kernels itself, and boots each one with the QEMU that the image will have.
FROM runtime AS kernels
COPY --from=build /out/installed/bin/bpftrim /out/probe.o /tmp/
RUN apt-get -qq update \
 && BPFTRIM_CACHE_DIR=/usr/share/bpftrim BPFTRIM_ACCEL=tcg \
    /tmp/bpftrim stats /tmp/probe.o --kernel 5.10 --kernel 6.1 --kernel 6.12 \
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
