// Which program this is.
#pragma once

#define VERSION "0.1.0"

// A hash of all the sources, in hexadecimal. The Makefile writes its definition.
extern const char SOURCES_HASH[];
