// The program's version number and build hash.
#pragma once

#include "core/base/hash.h"

#define VERSION "0.1.0"

// A hash of all the source code, in hexadecimal. The Makefile writes its definition.
extern const char SOURCES_HASH[];

static inline Hash version_hash(void) { return hash_text(SOURCES_HASH); }
