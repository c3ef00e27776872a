# Every target installs the packages that it lacks: see scripts/packages.txt.

JOBS ?= $(shell nproc)
DEMO_SECONDS ?= 10
BENCH_ARGS ?=
# docs/testing.md describes these three.
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?=
RACE_SECONDS ?= 60
# And these two.
RANDOM_PROGRAMS ?= 10080
MUTANTS ?= 1000
# docs/install.md describes this and the variables BASE, CONTAINER and PLATFORM.
IMAGE ?= localhost/bpftrim
# To lint the units that hold a few files: make lint-tidy TIDY_FILES=engine/bpf/insn.cpp
TIDY_FILES ?=
FORMAT_FILES = $(shell find engine test examples -name node_modules -prune -o \( -name '*.cpp' -o -name '*.h' -o -name '*.c' \) -print | sort)

EXAMPLES := $(patsubst examples/%.c,build/examples/%.o,$(wildcard examples/*.bpf.c examples/fuse/*.bpf.c examples/specialize/*.bpf.c))
BPF_CFLAGS := -target bpf -O2 -g -mcpu=v3 -Wall -Werror -fdebug-compilation-dir=. \
              -idirafter /usr/include/$(shell uname -m)-linux-gnu
NODE_MODULES := node_modules/.package-lock.json
RECIPE_MODULES := test/recipes/$(NODE_MODULES)
CMAKE_BUILD := cmake --build build --parallel $(JOBS)
BUNDLE := npx esbuild --bundle --platform=node --format=esm --packages=external --log-level=warning

# With paths relative to this, a clone in another folder finds the same objects in the compiler cache.
export CCACHE_BASEDIR := $(CURDIR)

# Two runs of apt or ninja must not overlap. The tools run their own jobs in parallel.
.NOTPARALLEL:
.DELETE_ON_ERROR:
.PHONY: build build-all configure examples dist deb image demo bench bench-action test test-engine test-action \
        test-image selftests fuzz test-races test-random lint lint-format lint-tidy lint-shell lint-action format clean

build: configure
	$(CMAKE_BUILD) --target bpftrim

build-all: examples configure
	$(CMAKE_BUILD)

configure: packages-build
	@scripts/cross-libraries.sh build/cross
	@cmake --preset release --log-level=WARNING > /dev/null

examples: $(EXAMPLES)

build/examples/%.bpf.o: examples/%.bpf.c $(wildcard examples/*.h examples/fuse/*.h examples/specialize/*.h) | packages-examples
	@mkdir -p $(@D)
	clang-19 $(BPF_CFLAGS) -c $< -o $@

dist: $(NODE_MODULES)
	npm run --silent bundle

deb: packages-deb build
	cpack --config build/CPackConfig.cmake -B build

image:
	docker/build.sh $(IMAGE)-slim --target slim
	docker/build.sh $(IMAGE)

build/release.mjs: scripts/release.ts $(wildcard src/*/*.ts) | $(NODE_MODULES)
	@$(BUNDLE) $< --outfile=$@

demo: packages-node examples build
	@node scripts/demo.js $(DEMO_SECONDS)

bench: packages-bench examples configure
	$(CMAKE_BUILD) --target bpftrim_bench
	build/bpftrim_bench $(BENCH_ARGS)
	$(if $(BENCH_ARGS),,@$(MAKE) --no-print-directory bench-action)

# FIRST_RUN=1 adds the run in which the Action builds its image.
bench-action: packages-recipes packages-bench $(NODE_MODULES) examples build
	@$(BUNDLE) test/action/bench.ts --outfile=build/action/bench/index.mjs
	@node build/action/bench/index.mjs $(if $(FIRST_RUN),--first-run)

test: test-engine test-action

test-engine: packages-test build-all
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --no-tests=error
	@sed -n '/DISABLED TEST/p; /: Skipped$$/{n;s/^/Skipped: /p}' build/Testing/Temporary/LastTest.log \
	  | sort -u | tee build/skips-engine.txt

# The long run of docs/testing.md.
test-random: packages-test configure
	$(CMAKE_BUILD) --target test_random
	BPFTRIM_RANDOM_PROGRAMS=$(RANDOM_PROGRAMS) BPFTRIM_MUTANTS=$(MUTANTS) build/test_random --gtest_brief=1

test-action: packages-recipes packages-deb $(NODE_MODULES) $(RECIPE_MODULES) examples build
	@scripts/install-go.sh
	npm test --silent

test-image: image build/examples/firewall.bpf.o
	docker/test.sh $(IMAGE) build/examples/firewall.bpf.o

fuzz: packages-fuzz examples build
	@cmake --preset fuzz --log-level=WARNING > /dev/null
	cmake --build build/fuzz --parallel $(JOBS) --target bpftrim_fuzz
	test/fuzz/run.sh build $(FUZZ_SECONDS) $(FUZZ_TARGETS)

test-races: packages-build packages-fuzz examples
	@cmake --preset races --log-level=WARNING > /dev/null
	cmake --build build/races --parallel $(JOBS) --target bpftrim
	test/robustness/races.sh build $(RACE_SECONDS)

# Not part of `make test`: see docs/testing.md.
selftests: packages-examples packages-node packages-selftests build
	JOBS=$(JOBS) test/selftests/compile.sh build/bpftrim build/selftests
	node test/selftests/trial.js build/bpftrim build/selftests 1

lint: lint-format lint-shell lint-action lint-tidy

lint-format: packages-lint
	@clang-format-19 --dry-run --Werror $(FORMAT_FILES)
	@scripts/unique-types.sh
	@scripts/layers.sh

lint-tidy: packages-lint packages-node configure
	@node scripts/tidy.js $(JOBS) $(TIDY_FILES)

lint-shell: packages-lint
	shellcheck --external-sources .ci/run docker/*.sh scripts/*.sh test/*/*.sh

lint-action: $(NODE_MODULES)
	npm run --silent lint
	scripts/lint-workflows.sh

format: packages-lint $(NODE_MODULES)
	@clang-format-19 -i $(FORMAT_FILES)
	npm run --silent format

clean:
	rm -rf build coverage

$(NODE_MODULES): package.json package-lock.json | packages-npm
	npm ci --no-audit --no-fund --loglevel=error

$(RECIPE_MODULES): test/recipes/package.json test/recipes/package-lock.json | packages-npm
	cd test/recipes && npm ci --no-audit --no-fund --loglevel=error

packages-%:
	@scripts/install-packages.sh $*
