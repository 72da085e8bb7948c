// Reads a ByteStream on a thread of its own, so that decompression overlaps parsing.
#pragma once

#include "io/archive/byte_stream.h"

typedef struct ReadAhead ReadAhead;

// NULL if it would gain nothing, or if the system refuses a thread.
ReadAhead *read_ahead_start(const ByteStream *stream);

// Stands in for byte_stream_read.
bool read_ahead_take(ReadAhead *ahead, ByteStream *stream, Bytes *bytes, Error *error);

// Before the stream is closed. Harmless on NULL.
void read_ahead_stop(ReadAhead *ahead);
