// One pass over UTF-8 text, shared by both formats.
#include "core/base/escape.h"
#include "core/base/text_decode.h"

#include <ctype.h>

// C0, DEL and C1, and the two characters that XML forbids besides.
static bool is_control(const uint8_t *at) {
    return at[0] < ' ' || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0) ||
           (at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe);
}

// The characters in `referenced` are written as numeric character references.
static void escape(Bytes *out, const char *text, const char *referenced) {
    const uint8_t *at = (const uint8_t *)text, *end = at + strlen(text);
    while (at < end) {
        size_t length = text_utf8_char_length(at, (size_t)(end - at));
        if (strchr(referenced, *at)) {
            text_append(out, "&#%d;", *at++);
        } else if (!length || is_control(at)) {
            text_append(out, "\\x%02x", (unsigned)*at++);
        } else {
            bytes_append(out, at, length);
            at += length;
        }
    }
    ARRAY_PUSH(*out, '\0');
    out->count--;
}

void escape_plain(Bytes *out, const char *text) { escape(out, text, ""); }

void escape_markup(Bytes *out, const char *text) { escape(out, text, "<>&\"'\t\n\r"); }

// A spreadsheet would run a cell that starts like a formula, so an apostrophe goes in front.
// One that starts with an apostrophe gets another, so a reader can always drop the first.
void escape_csv_cell(Bytes *row, const char *text) {
    char first = text[strspn(text, " ")];
    bool guarded = first && strchr("=+-@'\t\r", first);
    bool quoted = guarded || *text == ' ' || (*text && text[strlen(text) - 1] == ' ') ||
                  strpbrk(text, ",;\"\t\r\n");
    text_append(row, ",%s%s", quoted ? "\"" : "", guarded ? "'" : "");
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            ARRAY_PUSH(*row, '"');
        ARRAY_PUSH(*row, (uint8_t)*at);
    }
    text_append(row, "%s", quoted ? "\"" : "");
}

void escape_shell_word(Bytes *out, const char *arg) {
    bool is_plain = *arg && *arg != '=';
    for (const unsigned char *at = (const unsigned char *)arg; *at; at++)
        is_plain &= isalnum(*at) || strchr("./-_=,:+", *at);
    text_append(out, "%s", is_plain ? " " : " '");
    for (const char *at = arg; *at; at++)
        text_append(out, *at == '\'' ? "'\\'%c" : "%c", *at);
    text_append(out, "%s", is_plain ? "" : "'");
}
