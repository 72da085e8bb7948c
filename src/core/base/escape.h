// Escapes users' text, such as a file name, which may hold any bytes, for terminals and markup.
// What a format cannot carry is written as \xNN. These append, and keep a NUL after the end.
#pragma once

#include "core/base/text.h"

// One line of valid UTF-8 with no control characters.
void escape_plain(Bytes *out, const char *text);

// For XML and HTML, in content or in a quoted attribute.
void escape_markup(Bytes *out, const char *text);

// A comma, and then a CSV cell that a spreadsheet reads as text. No byte is changed.
void escape_csv_cell(Bytes *row, const char *text);

// A space, and then the argument, quoted for a POSIX shell if it needs that. No byte is changed.
void escape_shell_word(Bytes *out, const char *arg);
