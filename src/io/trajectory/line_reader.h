// The lines of a text file or a pipe, however it was saved: gzipped, in UTF-16, with a byte-order
// mark, and with any line ends. Memory follows the longest line.
#pragma once

#include "core/base/progress.h"
#include "io/trajectory/string_view.h"

typedef struct {
    char *name;
    long line;         // the number of the latest, from 1
    bool unterminated; // the latest is the last, and has no line end
    bool cut;          // the gzip stream stops before its end
    bool failed;       // `error` says why, and names the file
    Error error;
    const Progress *progress;
    struct Decoder *decoder;
    Bytes text;
    size_t taken, latest; // where in it the next line starts, and the latest
} LineReader;

// "-" is standard input. Close it even on failure.
bool line_reader_open(LineReader *reader, const char *path, const Progress *progress, Error *error);
void line_reader_close(LineReader *reader);

// The start of the text, or all of a short one. Call it before reading lines.
StringView line_reader_peek(const LineReader *reader);

// False at the end, or on failure. The line lasts until the next call, and may be changed.
bool line_reader_next(LineReader *reader, StringView *line);

// The same, but skips blank lines, and trims the one that it gives.
bool line_reader_next_filled(LineReader *reader, StringView *line);

// Makes the latest line, which must be unchanged, come again.
void line_reader_put_back(LineReader *reader);

// Takes all of the text at once, whatever the length of its lines.
bool line_reader_take_all(LineReader *reader, size_t most_bytes, Bytes *text, Error *error);
