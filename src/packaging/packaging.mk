# Installing, packages, and the files that are made from the sources. Included by the top Makefile.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' src/run/version.h)

# The scripts read these from the environment, where spaces and quotes need no escaping.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export PYTHON := $(PYTHON)

# An FFmpeg from conda brings an iconv.h that hides the C library's, and needs a library of its own.
LIBRARIES += $(wildcard $(shell pkg-config --variable=libdir libavcodec)/libiconv.so)

.PHONY: install uninstall dist deb reference

# Folders count too, since removing a file changes only its folder.
define EMBED_RULE
$$(BUILD)/embedded/$1.o: $$(shell find $2 -name __pycache__ -prune -o ! -name '* *' -print) $3 \
		src/packaging/embed.sh src/core/base/embedded_file.h | libraries-found
	@mkdir -p $$(@D)
	@sh src/packaging/embed.sh $1 $2 >$$(@:.o=.c)
	@$$(CC) $$(LANGUAGE) $$(CFLAGS) -c $$(@:.o=.c) -o $$@

$$(PROGRAM): $$(BUILD)/embedded/$1.o
LIBRARY_OBJECTS += $$(BUILD)/embedded/$1.o
endef
$(eval $(call EMBED_RULE,EXAMPLE_FILES,scenes,docs/gallery.md))
$(eval $(call EMBED_RULE,PYTHON_FILES,src/python/topple))
$(eval $(call EMBED_RULE,PAGE_FILES,src/tools/view/page))

install: $(PROGRAM)
	@sh src/packaging/install.sh install "$(abspath $(PROGRAM))"

uninstall:
	@sh src/packaging/install.sh uninstall

dist:
	@sh src/packaging/dist.sh topple-$(VERSION) out

deb: $(PROGRAM)
	@sh src/packaging/deps.sh deb
	@CC="$(CC)" sh src/packaging/deb.sh "$(abspath $(PROGRAM))" $(VERSION) out

reference: $(PROGRAM)
	@sh src/packaging/reference.sh "$(abspath $(PROGRAM))" docs

.PHONY: test-install test-ffmpeg test-arm

test-install:
	@sh src/packaging/deps.sh clean-root
	@sh tests/packaging/clean_root.sh

test-ffmpeg: $(PROGRAM)
	@MAKE="$(MAKE)" sh tests/packaging/other_ffmpeg.sh $(PROGRAM) "$(FFMPEG_PREFIX)"

test-arm: $(PROGRAM)
	@sh src/packaging/deps.sh neon
	@MAKE="$(MAKE)" sh tests/packaging/arm.sh $(PROGRAM)
