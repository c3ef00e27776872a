# Every target installs the packages that it lacks: see scripts/packages.txt.

JOBS ?= $(shell nproc)
DEMO_SECONDS ?= 10
BENCH_ARGS ?=
# To lint a few files: make lint-tidy TIDY_FILES=engine/isa/insn.cpp
TIDY_FILES ?= $(shell find engine test -name '*.cpp' | sort)
FORMAT_FILES = $(shell find engine test examples -name '*.cpp' -o -name '*.h' -o -name '*.c' | sort)

EXAMPLES := $(patsubst examples/%.c,build/examples/%.o,$(wildcard examples/*.bpf.c))
BPF_CFLAGS := -target bpf -O2 -g -mcpu=v3 -Wall -Werror -fdebug-compilation-dir=. \
              -idirafter /usr/include/$(shell uname -m)-linux-gnu
NODE_MODULES := node_modules/.package-lock.json
CMAKE_BUILD := cmake --build build --parallel $(JOBS)

# Two runs of apt or ninja must not overlap. The tools run their own jobs in parallel.
.NOTPARALLEL:
.DELETE_ON_ERROR:
.PHONY: build configure examples dist demo bench test test-engine test-action \
        lint lint-format lint-tidy lint-action format clean

build: configure
	$(CMAKE_BUILD) --target bpftrim

configure: packages-build
	@cmake --preset release --log-level=WARNING > /dev/null

examples: $(EXAMPLES)

build/examples/%.bpf.o: examples/%.bpf.c $(wildcard examples/*.h) | packages-examples
	@mkdir -p $(@D)
	clang-19 $(BPF_CFLAGS) -c $< -o $@

dist: $(NODE_MODULES)
	npm run --silent bundle

demo: packages-node examples build
	@node scripts/demo.js $(DEMO_SECONDS)

bench: examples configure
	$(CMAKE_BUILD) --target bpftrim_bench
	build/bpftrim_bench $(BENCH_ARGS)

test: test-engine test-action

test-engine: packages-test examples configure
	$(CMAKE_BUILD)
	ctest --test-dir build --output-on-failure --no-tests=error

test-action: $(NODE_MODULES) examples build
	npm test --silent

lint: lint-format lint-action lint-tidy

lint-format: packages-lint
	@clang-format-19 --dry-run --Werror $(FORMAT_FILES)

lint-tidy: packages-lint configure
	@echo "clang-tidy: $(words $(TIDY_FILES)) files"
	@printf '%s\n' $(TIDY_FILES) | xargs -P $(JOBS) -n 1 clang-tidy-19 -p build --quiet --extra-arg=-fno-caret-diagnostics

lint-action: $(NODE_MODULES)
	npm run --silent lint

format: packages-lint $(NODE_MODULES)
	@clang-format-19 -i $(FORMAT_FILES)
	npm run --silent format

clean:
	rm -rf build coverage

$(NODE_MODULES): package.json package-lock.json | packages-npm
	npm ci --no-audit --no-fund --loglevel=error

packages-%:
	@scripts/install-packages.sh $*
