# Installing, packages, and the files that are made from the sources. Included by the top Makefile.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' src/run/version.h)

# The scripts read these from the environment, where spaces and quotes need no escaping.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

# An FFmpeg from conda brings an iconv.h that hides the C library's, and needs a library of its own.
LIBRARIES += $(wildcard $(shell pkg-config --variable=libdir libavcodec)/libiconv.so)

.PHONY: install uninstall dist deb reference

# Folders count too, since removing a file changes only its folder.
$(BUILD)/examples.o: $(shell find scenes -type d -o -name '*.*' ! -name '* *') docs/gallery.md \
		src/packaging/embed.sh src/cli/examples.h | libraries-found
	@mkdir -p $(@D)
	@sh src/packaging/embed.sh >$(@:.o=.c)
	@$(CC) $(LANGUAGE) $(CFLAGS) -c $(@:.o=.c) -o $@

$(PROGRAM): $(BUILD)/examples.o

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
