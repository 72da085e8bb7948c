# Tests, linters and benchmarks. Included by the top Makefile.

.PHONY: test test-sanitize test-neon test-povray bench bench-simulation bench-solvers lint \
	lint-format lint-warnings lint-scripts format

TEST_SOURCES := $(wildcard tests/unit/*.c tests/physics/*.c tests/images/test_*.c tests/cli/*.c)
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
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
	@TOPPLE="$(abspath $(PROGRAM))" $< >$<.log 2>&1; status=$$?; cat $<.log; exit $$status

test: $(TEST_PROGRAMS:=.run) test-golden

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

test-sanitize: | libraries-found
	@$(MAKE) test BUILD=out/build/sanitize PROGRAM=out/build/sanitize/topple \
		CFLAGS="-O2 -g1 -fno-omit-frame-pointer $(SANITIZE)"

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

test-povray: $(PROGRAM)
	$(PYTHON) tests/bench/bench.py --topple $(PROGRAM) --cases pictures --need-peers

bench: $(PROGRAM)
	$(PYTHON) tests/bench/bench.py --topple $(PROGRAM) $(BENCH_FLAGS)

bench-simulation: $(PROGRAM)
	$(PYTHON) tests/bench/simulation.py --topple $(PROGRAM) $(BENCH_FLAGS)

bench-solvers: $(PROGRAM)
	@$(PYTHON) tests/bench/solvers.py --topple $(PROGRAM) $(BENCH_FLAGS)

C_FILES := $(shell find src render tests -name '*.[ch]' -o -name '*.cpp')
TIDY_TARGETS := $(addsuffix .tidy,$(SOURCES) $(filter tests/%.c,$(C_FILES)))
KERNEL_TIDY_TARGETS := $(KERNEL_SETS:%=kernels-%.tidy)
TIDY = clang-tidy --quiet $1 -- $(LANGUAGE) $(PACKAGE_FLAGS) $2 2>&1 | \
	grep -v 'warnings\? generated' | { ! grep .; }

.PHONY: $(TIDY_TARGETS) $(KERNEL_TIDY_TARGETS)
$(TIDY_TARGETS): %.tidy: | libraries-found
	@$(call TIDY,$*,)

$(KERNEL_TIDY_TARGETS): kernels-%.tidy: | libraries-found
	@$(call TIDY,$(KERNELS:=.c),$(call kernel_flags,$*))

lint: lint-format lint-warnings lint-scripts $(TIDY_TARGETS) $(KERNEL_TIDY_TARGETS)

lint-format: | libraries-found
	@clang-format --dry-run --Werror $(C_FILES)

lint-warnings: | libraries-found
	@$(MAKE) -s all BUILD=out/build/gcc PROGRAM=out/build/gcc/topple CC=gcc CFLAGS="-O2 -Werror" \
		>/dev/null
	@$(MAKE) -s all BUILD=out/build/clang PROGRAM=out/build/clang/topple CC=clang \
		CFLAGS="-O0 -Werror" >/dev/null

lint-scripts: | libraries-found
	shellcheck .ci/run docs/*.sh src/packaging/*sh tests/*/*.sh
	$(PYTHON) -m flake8 --max-line-length 100 --extend-ignore E203 tests

format:
	@clang-format -i $(C_FILES)

include tests/fuzz/fuzz.mk
-include $(TEST_PROGRAMS:=.d) $(SUPPORT_OBJECTS:.o=.d) $(BUILD)/tests/images/fingerprint.d
