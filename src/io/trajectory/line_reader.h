// Line-by-line reading of a text file or a pipe, which may be compressed or in an archive, and in
// any form that text_decode.h takes. Memory use is a block plus the longest line. It opens files of
// arrays too, but leaves those to their own reader.
#pragma once

#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "io/archive/archive_file.h"
#include "io/trajectory/read_ahead.h"
#include "io/trajectory/string_view.h"

typedef struct {
    char *name;        // ARCHIVE/MEMBER in an archive
    long line;         // the current line's number, from 1
    bool unterminated; // the current line is the last, and has no line end
    bool cut;          // the file ends within its compressed data or a UTF-16 character
    bool failed;       // `error` says why, and names the file
    Error error;
    ByteStream stream;
    ReadAhead *ahead; // may be started once it is open
    TextDecoder decoder;
    Bytes text;
    size_t line_offset, next_offset; // of the current line and the next, in `text`
    bool holds_arrays;               // `text` is then the start of the first, as it is stored
    ArchiveFile npz;                 // has members if it is one
    // If the file is an archive of a numbered series, the reader is at its first member.
    ArchiveFile series;
    TextList series_names;
    bool ends_cut_archive;
} LineReader;

// "-" is standard input. Close it even on failure.
bool line_reader_open(LineReader *reader, const char *path, const Progress *progress, Error *error);
// Its two halves. After the first, `text` is the first block, unpacked but not decoded.
bool line_reader_open_raw(LineReader *reader, const char *path, const Progress *progress,
                          Error *error);
bool line_reader_decode(LineReader *reader, Error *error);
// Like the first half, for a part of a regular file. It duplicates the descriptor.
bool line_reader_open_range(LineReader *reader, FileRange range, const char *name,
                            const Progress *progress, Error *error);
// Likewise for a member of another reader's series.
bool line_reader_open_member(LineReader *reader, const LineReader *first, size_t index,
                             Error *error);
// Opens and decodes a file's content, which it borrows, and which must be one text.
bool line_reader_open_bytes(LineReader *reader, const Bytes *content, const char *name,
                            const Progress *progress, Error *error);
void line_reader_close(LineReader *reader);

// Fails if it holds arrays or a series.
bool line_reader_check_one_text(const LineReader *reader, Error *error);

// The start of the text, or all of a short one. Call it before reading lines.
StringView line_reader_peek(const LineReader *reader);

// False at the end, or on failure. The line lasts until the next call, and may be changed.
bool line_reader_next(LineReader *reader, StringView *line);

// The same, but skips blank lines, and trims the one that it returns.
bool line_reader_next_nonblank(LineReader *reader, StringView *line);

// Pushes back the current line, which must be unchanged.
void line_reader_unread(LineReader *reader);

// Call it after a bad line, and read no more. A checksum follows its data, so it looks ahead in a
// compressed file, and sets `failed` if the cause was damage.
void line_reader_find_damage(LineReader *reader);

// Reads all of the text at once, whatever the length of its lines.
bool line_reader_read_all(LineReader *reader, size_t max_bytes, Bytes *text, Error *error);
