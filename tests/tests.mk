# Tests and benchmarks. Included by the top Makefile.

.PHONY: ci test test-sanitize test-neon test-povray test-gltf bench bench-film bench-light bench-simulation bench-solvers

# The slow tests of cli/ sort first and the quick ones of unit/ last, so no core waits at the end.
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
SUPPORT_SOURCES := $(sort $(shell find tests/support -name '*.c'))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
SUPPORT_OBJECTS := $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o)

$(BUILD)/tests/%.o: tests/%.c Makefile | libraries-found
	@echo "compile $<"
	@mkdir -p $(@D)
	@$(COMPILE) -Wall -Wextra -Wno-missing-field-initializers -Wno-unused-parameter \
		$$(pkg-config --cflags cmocka)

$(TEST_PROGRAMS): %: %.o $(SUPPORT_OBJECTS) $(LIBRARY_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) $$(pkg-config --libs cmocka) -o $@

# Each program's output is held back until it ends, so that parallel runs stay readable.
.PHONY: $(TEST_PROGRAMS:=.run)
$(TEST_PROGRAMS:=.run): %.run: % $(PROGRAM)
	@TOPPLE="$(abspath $(PROGRAM))" NO_PYTHON=$(NO_PYTHON) $< >$<.log 2>&1; \
		status=$$?; cat $<.log; exit $$status

# With no Python, what needs it is left out, and named. `make ci` insists on it. It is
# looked for at each use, which may come after `deps` has installed it.
NO_PYTHON = $(shell { $(PYTHON) -Sc '' && python3 -Sc ''; } >/dev/null 2>&1 || echo 1)
PYTEST = TOPPLE="$(abspath $(PROGRAM))" $(PYTHON) -B -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS)
PYTHON_TESTS := $(patsubst %.py,$(BUILD)/%.run,$(sort $(wildcard tests/python/test_*.py)))

.PHONY: $(PYTHON_TESTS) test-python python-found
$(PYTHON_TESTS): $(BUILD)/%.run: %.py $(PROGRAM)
	@test -z "$(NO_PYTHON)" || { echo "[  SKIPPED ] $<: there is no Python"; exit; }; \
		report=$$($(PYTEST) $< 2>&1); status=$$?; printf '%s: %s\n' $< "$$report"; exit $$status

test-python: python-found $(PYTHON_TESTS)

python-found: $(DEPS_GOALS)
	@test -z "$(NO_PYTHON)" || \
		{ echo "The tests need $(PYTHON), and python3 on the PATH. Run: make deps" >&2; exit 2; }

# The oldest and the newest Python and NumPy, and the simulators of the manual's recipes.
.PHONY: test-conda
test-conda: $(PROGRAM)
	@sh tests/packaging/conda.sh $(PROGRAM)

# Each word of ONLY is a test file (cli/test_batch, test_batch, or its path), a folder, or "golden".
TESTS = $(PYTHON_TESTS) $(TEST_PROGRAMS:=.run) test-golden
tests_named = $(or $(filter test-$1 $(BUILD)/tests/$1/% %/$1.run,$(TESTS)), \
	$(error No test is named $1))
CHOSEN_TESTS = $(foreach name,$(ONLY:tests/%=%),$(call tests_named,$(basename $(name:/=))))

# `make figures` has an ONLY of its own.
test: $(if $(and $(ONLY),$(filter test test-sanitize,$(MAKECMDGOALS))),$(CHOSEN_TESTS),$(TESTS))

# Pixels repeat exactly on every machine, so no tolerance is needed.
.PHONY: golden-pictures test-golden golden
COMPARE_GOLDEN = "$(abspath $(PROGRAM))" compare tests/golden/references $(BUILD)/golden --quiet \
	--html $(BUILD)/golden.html

golden-pictures: $(PROGRAM)
	@sh tests/golden/render.sh $(PROGRAM) $(BUILD)/golden

test-golden: golden-pictures
	@$(COMPARE_GOLDEN) || \
		{ echo "See $(BUILD)/golden.html. If the change is meant, run: make golden" >&2; exit 1; }

golden: golden-pictures
	@$(COMPARE_GOLDEN) --update --prune

SANITIZE = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZE_BUILD = out/build/sanitize

# Forced inlining repeats the tracer's checks at every call. Without it, and at -O1, the path kernel
# compiles in a fifth of the time and runs as fast. Some tests include kernels too.
$(foreach set,$(KERNEL_SETS),$(SANITIZE_BUILD)/render/%.$(set).o) $(SANITIZE_BUILD)/tests/%.o: \
	override CFLAGS += -O1 -Dalways_inline=unused

# A position-independent program would relocate every check's source location at each start.
test-sanitize: | libraries-found
	@$(MAKE) test BUILD=$(SANITIZE_BUILD) PROGRAM=$(SANITIZE_BUILD)/topple \
		CFLAGS="-O2 -g1 -fno-omit-frame-pointer $(SANITIZE)" LDFLAGS="$(LDFLAGS) -no-pie"

# The simulator and the renderer need no library, so they cross-compile as they are.
PORTABLE_OBJECTS := $(filter $(addprefix $(BUILD)/,src/core/% src/physics/% render/%),$(OBJECTS))
PORTABLE_OBJECTS := $(filter-out $(BUILD)/src/physics/script/%,$(PORTABLE_OBJECTS))

$(BUILD)/fingerprint: $(BUILD)/tests/images/fingerprint.o $(PORTABLE_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -pthread -o $@

test-neon: $(BUILD)/fingerprint
	@$(MAKE) out/build/arm/fingerprint BUILD=out/build/arm CC=aarch64-linux-gnu-gcc \
		PACKAGES= PACKAGE_FLAGS= LDFLAGS=-static
	@here=$$($(BUILD)/fingerprint portable) && arm=$$(qemu-aarch64 out/build/arm/fingerprint neon) && \
		echo "portable here: $$here; NEON on Arm: $$arm" && test "$$here" = "$$arm"

.PHONY: test-cluster
test-cluster: $(PROGRAM)
	@sh src/packaging/deps.sh cluster
	@sh tests/cluster/run.sh $(PROGRAM)

# Khronos's validator is published only through npm, which also brings the linter for its script.
NODE_PACKAGES = gltf-validator@2.0.0-dev.3.10 eslint@8.57.1
NODE_FOLDER = out/build/node

.PHONY: gltf-peers
gltf-peers: | $(DEPS_GOALS)
	@sh src/packaging/deps.sh gltf

$(NODE_FOLDER)/installed: tests/tests.mk | gltf-peers
	npm install --prefix $(@D) --no-save --no-audit --no-fund --ignore-scripts $(NODE_PACKAGES)
	@touch $@

test-povray: $(PROGRAM)
	$(PYTHON) tests/bench/bench.py --topple $(PROGRAM) --cases pictures --need-peers

test-gltf: $(PROGRAM) $(NODE_FOLDER)/installed
	$(NODE_FOLDER)/node_modules/.bin/eslint tests/gltf
	sh tests/gltf/run.sh $(PROGRAM) $(NODE_FOLDER)

bench: $(PROGRAM)
	$(PYTHON) tests/bench/bench.py --topple $(PROGRAM) $(BENCH_FLAGS)

# A --cases in BENCH_FLAGS chooses among them.
bench-film: $(PROGRAM)
	$(PYTHON) tests/bench/bench.py --topple $(PROGRAM) \
		--cases film-memory film unchanged lone-still film-threads falling-room $(BENCH_FLAGS)

bench-light: $(PROGRAM)
	$(PYTHON) tests/bench/bench.py --topple $(PROGRAM) $(BENCH_FLAGS) \
		--cases room samples flicker materials path denoised

bench-simulation: $(PROGRAM)
	$(PYTHON) tests/bench/simulation.py --topple $(PROGRAM) $(BENCH_FLAGS)

bench-solvers: $(PROGRAM)
	@$(PYTHON) tests/bench/solvers.py --topple $(PROGRAM) $(BENCH_FLAGS)

# One graph, so that no core idles between stages. clang-tidy's many short jobs fill the gaps.
ci: python-found lint-format lint-scripts lint-page test-sanitize test-werror lint-clang lint-tidy

# The build that is tested does lint-gcc's work too.
.PHONY: test-werror
test-werror: | libraries-found
	@$(MAKE) test test-neon test-povray test-gltf test-view $(WERROR_gcc)

include tests/lint/lint.mk
include tests/fuzz/fuzz.mk
include tests/view/view.mk
-include $(TEST_PROGRAMS:=.d) $(SUPPORT_OBJECTS:.o=.d) $(BUILD)/tests/images/fingerprint.d
