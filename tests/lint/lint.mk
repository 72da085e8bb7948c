# The formatter, clang-tidy, compiler warnings and the scripts' linters. Included by tests/tests.mk.

.PHONY: format lint lint-format lint-scripts lint-gcc lint-clang lint-tidy lint-changed

C_FILES := $(sort $(shell find src render tests -name '*.[ch]' -o -name '*.cpp'))
SHELL_FILES := .ci/run $(sort $(shell find docs src render tests -name '*.sh' -o -name '*.bash'))

# A translation unit is named FILE.c or, for a kernel in one instruction set, FILE.SET.
UNITS := $(foreach set,$(KERNEL_SETS),$(KERNELS:=.$(set))) $(SOURCES) $(filter tests/%.c,$(C_FILES))
unit_source = $(basename $1).c
unit_flags = $(LANGUAGE) $(PACKAGE_FLAGS) \
	$(if $(filter %.c,$1),,$(call kernel_flags,$(subst .,,$(suffix $1))))

format:
	@clang-format -i $(C_FILES)

lint: lint-format lint-scripts lint-page lint-gcc lint-clang lint-tidy

FORMAT_FILES = $(C_FILES)

lint-format: | libraries-found
	@clang-format --dry-run --Werror $(FORMAT_FILES)

lint-scripts: | libraries-found
	shellcheck $(SHELL_FILES)
	$(PYTHON) -m flake8 --config src/python/setup.cfg docs src tests
	$(PYTHON) -m mypy --config-file src/python/setup.cfg src/python/topple

# Some of gcc's warnings come from its optimiser.
WERROR_gcc = BUILD=out/build/gcc PROGRAM=out/build/gcc/topple CC=gcc CFLAGS="-O2 -Werror"
WERROR_clang = BUILD=out/build/clang PROGRAM=out/build/clang/topple CC=clang CFLAGS="-O0 -Werror"
WERROR_GOALS = topple

lint-gcc lint-clang: lint-%: | libraries-found
	@$(MAKE) $(WERROR_GOALS:%=out/build/$*/%) $(WERROR_$*) >/dev/null

lint-tidy: $(UNITS:=.tidy)

# Even with --quiet, it counts the warnings that it hid in system headers.
.PHONY: $(UNITS:=.tidy)
$(UNITS:=.tidy): %.tidy: | libraries-found
	@report=$$(clang-tidy --quiet $(call unit_source,$*) -- $(call unit_flags,$*) 2>&1); status=$$?; \
		! printf %s "$$report" | grep -v 'warnings\? generated' && exit $$status

# Changes count from where this branch left BASE, whether or not they are committed.
BASE ?= main
CHANGED = $(shell git diff --name-only --no-renames --merge-base "$(BASE)" -- && \
	git ls-files --others --exclude-standard)
LINT_SETTINGS = .clang-format .clang-tidy Makefile tests/lint/lint.mk src/python/setup.cfg

# The units that read any of the files $1. A deleted header is listed as its #include spells it.
unit_inputs = $(shell $(CC) -MM -MG $(call unit_flags,$1) $(call unit_source,$1))
affected_units = $(strip $(foreach unit,$(UNITS),$(if $(filter $1 $(1:src/%=%), \
	$(call $(if $(filter %.h,$1),unit_inputs,unit_source),$(unit))),$(unit))))

# Arguments for make, given the changed files $1 and the affected units $2.
partial_lint = $(2:=.tidy) \
	$(if $(filter $(C_FILES),$1),lint-format FORMAT_FILES="$(filter $(C_FILES),$1)") \
	$(if $(filter $(SHELL_FILES) %.py,$1),lint-scripts) \
	$(if $(filter-out tests/%,$2),lint-gcc lint-clang \
		WERROR_GOALS="$(addsuffix .o,$(patsubst %.c,%,$(filter-out tests/%,$2)))")
lint_arguments = $(if $(filter $(LINT_SETTINGS),$1),lint, \
	$(call partial_lint,$1,$(call affected_units,$1)))

lint-changed: | libraries-found
	@git merge-base "$(BASE)" HEAD >/dev/null
	@$(MAKE) libraries-found $(call lint_arguments,$(CHANGED))
