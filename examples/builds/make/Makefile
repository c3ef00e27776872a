# Compiles the program, has `bpftrim apply` make the proved steps, and generates the skeleton from the result.
#
#   make            builds build/counter
#   make optimize   searches, and writes the steps to bpftrim.rewrites. Commit that file.

REWRITES ?= bpftrim.rewrites
BPFTRIM ?= bpftrim
BPFTOOL ?= bpftool
CLANG ?= clang
OPTIMIZE_FLAGS ?= --time 60
BPF_CFLAGS := -target bpf -O2 -g -fdebug-compilation-dir=. -idirafter /usr/include/$(shell uname -m)-linux-gnu

NAMES := counter
# As compiled: what `optimize`, `verify` and the Action take.
OBJECTS := $(NAMES:%=build/%.bpf.o)
TRIMMED := $(NAMES:%=build/trimmed/%.bpf.o)
SKELETONS := $(NAMES:%=build/%.skel.h)

.DELETE_ON_ERROR:
.PHONY: objects optimize require-bpftrim

build/counter: main.c $(SKELETONS)
	$(CC) $(CFLAGS) -Ibuild $< -lbpf -o $@

objects: $(OBJECTS)

$(OBJECTS): build/%.bpf.o: ../%.bpf.c
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -c $< -o $@

$(TRIMMED): build/trimmed/%.bpf.o: build/%.bpf.o $(REWRITES) | require-bpftrim
	@mkdir -p $(@D)
	$(BPFTRIM) apply $< --rewrites $(REWRITES) -o $@

$(SKELETONS): build/%.skel.h: build/trimmed/%.bpf.o
	$(BPFTOOL) gen skeleton $< name $* > $@

optimize: $(OBJECTS) | require-bpftrim
	$(BPFTRIM) optimize $^ --rewrites $(REWRITES) -o build/searched/ $(OPTIMIZE_FLAGS)

require-bpftrim:
	@command -v $(firstword $(BPFTRIM)) > /dev/null || \
	  { echo "cannot run $(BPFTRIM). Put bpftrim on PATH, or set BPFTRIM to its path." >&2; exit 1; }
