# The fuzzers. Included by tests/tests.mk.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?=
FUZZ_BUILD = out/build/fuzz
FUZZ_CC ?= clang
FUZZ_FLAGS = -O1 -g1 -fno-omit-frame-pointer $(SANITIZE)
TARGET_SOURCES := tests/fuzz/targets.c $(wildcard tests/fuzz/fuzz_*.c)

# Only what reads files steers the search and is sanitized. The simulator and the ray tracer come
# from the ordinary build, which keeps the runs quick.
STEERING_SOURCES := $(filter-out src/cli/% src/tools/compare/% src/physics/% render/%,$(SOURCES)) \
	$(filter src/physics/script/% src/physics/audit/%,$(SOURCES))
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ_BUILD)/%.o,$(STEERING_SOURCES) $(TARGET_SOURCES) \
	tests/fuzz/libfuzzer.c)

$(FUZZ_BUILD)/%.o: %.c | libraries-found
	@echo "compile $< for fuzzing"
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(LANGUAGE) $(PACKAGE_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP \
		-c $< -o $@

$(FUZZ_BUILD)/fuzzer: $(FUZZ_OBJECTS) \
		$(filter-out $(STEERING_SOURCES:%.c=$(BUILD)/%.o),$(LIBRARY_OBJECTS))
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

.PHONY: fuzz
fuzz:
	@sh src/packaging/deps.sh build fuzz
	@$(MAKE) $(FUZZ_BUILD)/fuzzer
	@sh tests/fuzz/run.sh $(FUZZ_BUILD)/fuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)

$(BUILD)/tests/unit/test_corpus: $(TARGET_SOURCES:%.c=$(BUILD)/%.o)

-include $(FUZZ_OBJECTS:.o=.d) $(TARGET_SOURCES:%.c=$(BUILD)/%.d)
