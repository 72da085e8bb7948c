# make            build ./topple
# make deps       install what building and testing need (apt)
# make install    into PREFIX (/usr/local), under DESTDIR; uninstall undoes it
# make dist deb   a source archive and a Debian package, in out/
# make reference  the schemas and the reference pages in docs/, from the field and option tables
# make movie      out/house.mp4 and out/swarm.mp4
# make figures    every picture in the docs
# make test       the test suite; test-sanitize, test-neon, test-povray and test-gltf go further
#                 ONLY=cli/test_batch or ONLY=physics runs one file or folder, in test-sanitize too
#                 test-cluster runs a batch through GNU parallel and a one-node Slurm, as root
#                 test-install, test-ffmpeg and test-arm try other systems; see docs/contributing.md
# make golden     accept what is rendered now as the tests' reference pictures
# make lint       formatting, clang-tidy, warnings as errors, and the scripts' linters
#                 lint-changed checks only what a change from BASE (main) can affect
# make ci         test, test-sanitize, test-neon, test-povray, test-gltf and lint, as .ci/run runs them
# make bench      speed beside the peers that are installed; deps-bench installs them
#                 bench-light is its part on path mode's quality and speed
#                 bench-film is its part on path-traced films, against the first release
#                 bench-simulation is its simulation part; bench-solvers compares the four solvers
# make clean      remove the program and out/build, but no results

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 2)
endif

BUILD ?= out/build/release
PROGRAM ?= topple
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

# The same bytes on every machine need -ffp-contract=off, and neither fast-math nor -march=native.
LANGUAGE = -std=c11 -D_GNU_SOURCE -pthread -ffp-contract=off -fno-math-errno -iquote src -iquote .
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wundef -Wcast-qual -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers
LINKED_PACKAGES = libpng libisal zlib libcjson imagequant
# Lua is linked statically and xxHash is inlined. The others are loaded when they are needed.
PACKAGES = $(LINKED_PACKAGES) lua5.4 libxxhash libavcodec libavformat libavutil \
	libjpeg OpenEXR pangocairo pangofc assimp libarchive libmicrohttpd

# Looked up at first use, which may come after `deps` has installed them.
PACKAGE_FLAGS = $(eval PACKAGE_FLAGS := $$(patsubst -I%,-isystem %,$$(shell \
	pkg-config --cflags $(PACKAGES))))$(PACKAGE_FLAGS)
# Lua's archive is linked in, so that src/physics/script can make its powers and its hashing repeatable.
LUA = $(shell pkg-config --variable=libdir lua5.4)/liblua5.4.a -Wl,--wrap=pow,--wrap=luaS_hash
LIBRARIES = $(shell pkg-config --libs $(LINKED_PACKAGES)) $(LUA) -ldl -lresolv -lm -pthread
COMPILE = $(CC) $(LANGUAGE) $(PACKAGE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
KERNEL_SETS = portable $(if $(filter x86_64%,$(MACHINE)),avx2 avx512) \
	$(if $(filter aarch64% arm64%,$(MACHINE)),neon)
KERNEL_FLAGS_avx2 = -mavx2
KERNEL_FLAGS_avx512 = -mavx512f -mavx512dq -mavx512bw -mavx512vl
# On x86, gcc clears a struct of vectors with `rep stos`, which takes an eighth of a hit's shading.
VECTOR_MEMSET = -mmemset-strategy=vector_loop:4096:noalign,libcall:-1:noalign
KERNEL_TUNING := $(shell $(CC) $(VECTOR_MEMSET) -E -x c /dev/null >/dev/null 2>&1 && echo $(VECTOR_MEMSET))
kernel_flags = $(KERNEL_FLAGS_$1) -DTOPPLE_LANES='"core/math/lanes_$1.h"' -DTOPPLE_BUILD=$1

C_SOURCES := $(sort $(shell find src render -name '[a-z]*.c'))
# What lies in a kernels/ folder is built once for each instruction set.
KERNELS := $(basename $(foreach file,$(C_SOURCES),$(if $(findstring /kernels/,$(file)),$(file))))
SOURCES := $(filter-out $(KERNELS:=.c),$(C_SOURCES))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(foreach set,$(KERNEL_SETS),$(KERNELS:%=$(BUILD)/%.$(set).o))
OBJECTS += $(BUILD)/version.o
CLI_OBJECTS := $(filter $(BUILD)/src/cli/%,$(OBJECTS))
LIBRARY_OBJECTS := $(filter-out $(CLI_OBJECTS),$(OBJECTS))

# In `make deps movie`, nothing starts until the packages are there.
DEPS_GOALS := $(filter deps deps-%,$(MAKECMDGOALS))

.PHONY: all deps deps-bench deps-ci libraries-found movie figures clean
.DELETE_ON_ERROR:

all: $(PROGRAM)

deps:
	@sh src/packaging/deps.sh build test

deps-bench: $(filter deps,$(DEPS_GOALS))
	@sh src/packaging/deps.sh build povray bench

deps-ci: $(filter deps deps-bench,$(DEPS_GOALS))
	@sh src/packaging/deps.sh build test lint neon povray gltf view

libraries-found: $(DEPS_GOALS)
	@test -z "$(PACKAGES)" || pkg-config --print-errors --exists $(PACKAGES) || \
		{ echo "Some libraries are missing. Run: make deps" >&2; exit 2; }

$(PROGRAM): $(OBJECTS)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

define KERNEL_RULE
$$(BUILD)/%.$1.o: %.c Makefile | libraries-found
	@echo "compile $$< for $1"
	@mkdir -p $$(@D)
	@$$(COMPILE) $$(WARNINGS) $$(KERNEL_TUNING) $$(call kernel_flags,$1)
endef
$(foreach set,$(KERNEL_SETS),$(eval $(call KERNEL_RULE,$(set))))

$(BUILD)/%.o: %.c Makefile | libraries-found
	@echo "compile $<"
	@mkdir -p $(@D)
	@$(COMPILE) $(WARNINGS)

# Fingerprints count any change to the sources as a new version. Only this one object follows them.
$(BUILD)/version.o: $(sort $(shell find src render -name '[a-z]*.[ch]')) Makefile | libraries-found
	@mkdir -p $(@D)
	@hash=$$(cat $(filter src/% render/%,$^) | sha256sum) && \
		printf 'const char SOURCES_HASH[] = "%.64s";\n' "$$hash" >$(@:.o=.c)
	@$(CC) $(CFLAGS) -c $(@:.o=.c) -o $@

# What about two minutes on two cores buy. With more to spare: make movie MOVIE_FLAGS="--quality good"
HOUSE_FLAGS = --size 1280x720 --fps 30 --samples 2
SWARM_FLAGS = --size 1280x720 --fps 30 --mode phong --set render.shutter=0

movie: $(PROGRAM)
	./$(PROGRAM) movie scenes/house.json -o out/house.mp4 $(or $(MOVIE_FLAGS),$(HOUSE_FLAGS))
	./$(PROGRAM) movie scenes/swarm.json -o out/swarm.mp4 $(or $(MOVIE_FLAGS),$(SWARM_FLAGS))

figures: $(PROGRAM)
	@sh docs/figures.sh "$(abspath $(PROGRAM))"

clean:
	rm -rf topple out/build

include src/packaging/packaging.mk
-include tests/tests.mk
-include $(OBJECTS:.o=.d)
