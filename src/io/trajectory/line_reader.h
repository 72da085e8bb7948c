// Line-by-line reading of a text file or a pipe, which may be gzipped and in any form that
// text_decode.h takes. Memory use is a block plus the longest line.
#pragma once

#include "core/base/text_decode.h"
#include "io/trajectory/read_ahead.h"
#include "io/trajectory/string_view.h"

typedef struct {
    char *name;
    long line;         // the current line's number, from 1
    bool unterminated; // the current line is the last, and has no line end
    bool cut;          // the file ends within a gzip member or a UTF-16 character
    bool failed;       // `error` says why, and names the file
    Error error;
    ByteStream stream;
    ReadAhead *ahead; // may be started once it is open
    TextDecoder decoder;
    Bytes text;
    size_t line_offset, next_offset; // of the current line and the next, in `text`
} LineReader;

// "-" is standard input. Close it even on failure.
bool line_reader_open(LineReader *reader, const char *path, const Progress *progress, Error *error);
// The same for a file's content, which it borrows.
bool line_reader_open_bytes(LineReader *reader, const Bytes *content, const char *name,
                            const Progress *progress, Error *error);
void line_reader_close(LineReader *reader);

// The start of the text, or all of a short one. Call it before reading lines.
StringView line_reader_peek(const LineReader *reader);

// False at the end, or on failure. The line lasts until the next call, and may be changed.
bool line_reader_next(LineReader *reader, StringView *line);

// The same, but skips blank lines, and trims the one that it returns.
bool line_reader_next_nonblank(LineReader *reader, StringView *line);

// Pushes back the current line, which must be unchanged.
void line_reader_unread(LineReader *reader);

// Reads all of the text at once, whatever the length of its lines.
bool line_reader_read_all(LineReader *reader, size_t max_bytes, Bytes *text, Error *error);
