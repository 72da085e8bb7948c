// Trimming and field splitting, with CSV quoting.
#include "io/trajectory/string_view.h"

int sv_index_in(StringView word, const char *list) {
    for (int rank = 0; *list; rank++) {
        size_t length = strcspn(list, "|");
        if (length == word.length && strncasecmp(word.at, list, length) == 0)
            return rank;
        list += length + (list[length] == '|');
    }
    return -1;
}

static size_t space_bytes(const char *first, const char *second, size_t available) {
    return available >= 2 && *first == '\xc2' && *second == '\xa0' ? 2 : 0;
}

StringView sv_trim(StringView word) {
    for (size_t n = 1; word.length && n; word = sv_skip(word, n))
        n = is_blank(*word.at) ? 1 : space_bytes(word.at, word.at + 1, word.length);
    for (size_t n = 1; word.length && n; word.length -= n) {
        const char *last = word.at + word.length - 1;
        n = is_blank(*last) ? 1 : space_bytes(last - (word.length > 1), last, word.length);
    }
    return word;
}

// A space stands for a tab too.
static inline char *find_delimiter(char *at, const char *end, char delimiter) {
    char other = (char)(delimiter == ' ' ? '\t' : delimiter);
    for (uint64_t text; end - at >= (ptrdiff_t)sizeof text; at += sizeof text) {
        memcpy(&text, at, sizeof text);
        uint64_t found = first_byte_equal(text, delimiter) | first_byte_equal(text, other);
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    while (at < end && *at != delimiter && *at != other)
        at++;
    return at;
}

void sv_split(StringView line, StringViews *words) {
    StringView *word = ARRAY_RESERVE(*words, line.length / 2 + 1);
    for (char *at = line.at, *end = at + line.length; at < end; at++) {
        if (is_blank(*at))
            continue;
        char *start = at;
        at = find_delimiter(at, end, ' ');
        *word++ = (StringView){start, (size_t)(at - start)};
        if (at == end)
            break;
    }
    words->count = (size_t)(word - words->items);
}

// From an opening quote. Returns what follows the closing one, or NULL.
static char *unquote(char *at, const char *end, StringView *word) {
    *word = (StringView){++at, 0};
    for (; at < end; at++) {
        if (*at == '"' && (++at == end || *at != '"'))
            return at;
        word->at[word->length++] = *at;
    }
    return NULL;
}

bool sv_split_quoted(StringView line, char delimiter, StringViews *words) {
    words->count = 0;
    for (char *at = line.at, *end = at + line.length;; at++) {
        while (at < end && is_blank(*at) && (*at != delimiter || delimiter == ' '))
            at++;
        if (at == end && delimiter == ' ')
            return true;
        StringView word = {at, 0};
        bool is_quoted = at < end && *at == '"';
        char *rest = is_quoted ? unquote(at, end, &word) : at;
        if (!rest)
            return false;
        at = find_delimiter(rest, end, delimiter);
        StringView tail = {rest, (size_t)(at - rest)};
        if (tail.length && ((signed char)*rest <= ' ' || (signed char)at[-1] <= ' '))
            tail = sv_trim(tail);
        if (is_quoted) { // as in a spreadsheet, what follows the quotes is joined on
            memmove(word.at + word.length, tail.at, tail.length);
            word.length += tail.length;
        }
        ARRAY_PUSH(*words, is_quoted ? word : tail);
        if (at == end)
            return true;
    }
}
