// Which program this is.
#pragma once

// A hash of all the sources, in hexadecimal. The Makefile writes its definition.
extern const char SOURCES_HASH[];
