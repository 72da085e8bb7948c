// A strict validator in front of cJSON's parser, which says only where it stopped, and accepts some
// things that lose data, such as \u0000. It also blanks out comments and trailing commas, and
// records the line of each value.
#include "io/json/json.h"

#include "core/model/input_limits.h"

#include <math.h>
#include <string.h>

typedef struct {
    char *at;
    uint32_t line;
    JsonScan *scan;
    const char *list_key; // NULL once it is found
    bool in_list;         // within that key's value
    bool needs_key_path;  // the error wants the keys that lead to it
    Error *error;
} JsonScanner;

static bool blank_block_comment(JsonScanner *scanner) {
    char *end = strstr(scanner->at + 2, "*/");
    if (!end)
        return FAIL(scanner->error, "this comment is never closed with */");
    for (; scanner->at < end + 2; scanner->at++) {
        scanner->line += *scanner->at == '\n';
        *scanner->at = *scanner->at == '\n' ? '\n' : ' ';
    }
    return true;
}

static bool skip_spaces_and_comments(JsonScanner *scanner) {
    for (;;) {
        char *at = scanner->at;
        uint32_t lines = 0;
        for (; *at == ' ' || *at == '\t' || *at == '\n'; at++)
            lines += *at == '\n';
        scanner->at = at;
        scanner->line += lines;
        if (at[0] == '/' && at[1] == '/')
            memset(at, ' ', strcspn(at, "\n"));
        else if (at[0] != '/' || at[1] != '*')
            return true;
        else if (!blank_block_comment(scanner))
            return false;
    }
}

static inline bool skip_whitespace(JsonScanner *scanner) {
    return (*scanner->at > ' ' && *scanner->at != '/') || skip_spaces_and_comments(scanner);
}

// What word processors, web pages and other languages leave in a file.
static const char *hint_for(const char *at) {
    static const char QUOTES[] = " (only straight double quotes will do)";
    static const char SPACE[] = " (that starts with a special space; retype it)";
    static const char WORDS[] = " (write true, false or null)";
    static const char *const hints[][2] = {
        {"'", QUOTES},
        {"\u201c", QUOTES},
        {"\u201d", QUOTES},
        {"\u201e", QUOTES},
        {"\u00a0", SPACE},
        {"\u200b", SPACE},
        {"\u202f", SPACE},
        {"\u3000", SPACE},
        {"\ufeff", SPACE},
        {"\u2212", " (retype the minus sign as -)"},
        {"\u2013", " (retype the dash as -)"},
        {"#", " (a comment starts with //)"},
        {"True", WORDS},
        {"False", WORDS},
        {"None", WORDS},
        {"\\u0", ""},
        {"\\ud", ""},
        {"\\", " (in a path, write / for a backslash)"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (strncmp(at, hints[i][0], strlen(hints[i][0])) == 0)
            return hints[i][1];
    return "";
}

static bool expected(const JsonScanner *scanner, const char *what) {
    const char *at = scanner->at;
    if (!*at)
        return FAIL(scanner->error, "invalid JSON: expected %s, but the text ends here", what);
    int length = 1;
    while (at[length] && at[length] != '\n' && (length < 24 || (at[length] & 0xc0) == 0x80))
        length++;
    return FAIL(scanner->error, "invalid JSON: expected %s, but found: %.*s%s", what, length, at,
                hint_for(at));
}

static bool fail_not_finite(JsonScanner *scanner, size_t length) {
    scanner->needs_key_path = true;
    return FAIL(scanner->error, ": %.*s is not a finite number", (int)length, scanner->at);
}

// The UTF-16 code unit of a \uXXXX escape, or -1.
static long escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return -1;
    char digits[5] = {at[2], at[3], at[4], at[5]};
    return strtol(digits, NULL, 16);
}

// How long the escape at this backslash is, or 0 if it is not valid.
static int escape_length(const char *at) {
    if (at[1] && strchr("\"\\/bfnrt", at[1]))
        return 2;
    long unit = escaped_unit(at);
    if (unit <= 0 || (unit & 0xfc00) == 0xdc00)
        return 0;
    if ((unit & 0xfc00) != 0xd800)
        return 6;
    return (escaped_unit(at + 6) & 0xfc00) == 0xdc00 ? 12 : 0;
}

static bool scan_string(JsonScanner *scanner) {
    char *plain = scanner->at + 1;
    while (*plain > '"' && *plain != '\\')
        plain++;
    for (scanner->at = plain; *scanner->at != '"';) {
        if (!*scanner->at || *scanner->at == '\n')
            return FAIL(scanner->error, "invalid JSON: this string has no closing quote");
        int length = *scanner->at == '\\' ? escape_length(scanner->at) : 1;
        if (!length)
            return expected(scanner, "an escape such as \\\\, \\n or \\u00e9");
        scanner->at += length;
    }
    scanner->at++;
    return true;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static inline bool skip_digits(char **at) {
    char *start = *at;
    while (is_digit(**at))
        ++*at;
    return *at != start;
}

// The length of a word such as NaN or -Infinity, which Python and printf write; otherwise 0.
static size_t non_finite_length(const char *at) {
    const char *word = at + (*at == '-' || *at == '+');
    size_t length = strncasecmp(word, "infinity", 8) == 0                                  ? 8
                    : strncasecmp(word, "inf", 3) == 0 || strncasecmp(word, "nan", 3) == 0 ? 3
                                                                                           : 0;
    return length && strchr(",]} \t\n", word[length]) ? (size_t)(word - at) + length : 0;
}

static bool fail_value(JsonScanner *scanner, const char *what) {
    size_t length = non_finite_length(scanner->at);
    return length ? fail_not_finite(scanner, length) : expected(scanner, what);
}

static bool scan_number(JsonScanner *scanner) {
    char *at = scanner->at + (*scanner->at == '-');
    bool ok = !(at[0] == '0' && is_digit(at[1])) && skip_digits(&at);
    if (ok && *at == '.') {
        at++;
        ok = skip_digits(&at);
    }
    bool may_overflow = false;
    if (ok && (*at == 'e' || *at == 'E')) {
        at += 1 + (at[1] == '+' || at[1] == '-');
        const char *exponent = at;
        ok = skip_digits(&at);
        may_overflow = at - exponent >= 3;
    }
    enum { CJSON_MAX_NUMBER_BYTES = 63 };
    if (!ok)
        return fail_value(scanner, "a number such as 12, -0.5 or 1e-3");
    if (at - scanner->at > CJSON_MAX_NUMBER_BYTES)
        return FAIL(scanner->error, "a number is longer than the limit of %d bytes",
                    CJSON_MAX_NUMBER_BYTES);
    if (may_overflow && isinf(strtod(scanner->at, NULL)))
        return fail_not_finite(scanner, (size_t)(at - scanner->at));
    scanner->at = at;
    return true;
}

static void check_for_list_key(JsonScanner *scanner) {
    const char *key = scanner->list_key;
    scanner->in_list = key && strncmp(scanner->at + 1, key, strlen(key)) == 0 &&
                       scanner->at[1 + strlen(key)] == '"';
    scanner->list_key = scanner->in_list ? NULL : key;
}

static void record_item_start(JsonScanner *scanner) {
    ARRAY_PUSH(scanner->scan->item_starts, (uint32_t)(scanner->at - scanner->scan->text));
}

static bool scan_key(JsonScanner *scanner, int depth) {
    if (*scanner->at != '"')
        return expected(scanner, "a key in double quotes");
    if (depth == 0)
        check_for_list_key(scanner);
    if (!scan_string(scanner) || !skip_whitespace(scanner))
        return false;
    if (*scanner->at != ':')
        return expected(scanner, "a colon after the key");
    scanner->at++;
    return true;
}

static bool scan_value(JsonScanner *scanner, int depth);

// `start` is the item's key in quotes, if it has one.
static bool fail_in_item(const JsonScanner *scanner, const char *start, bool has_key, size_t index,
                         int depth) {
    enum { MAX_SHOWN = 200 };
    if (!scanner->needs_key_path)
        return false;
    if (!has_key)
        return FAIL_PREFIXED(scanner->error, "[%zu]", index);
    size_t length = strcspn(start + 1, "\"");
    return FAIL_PREFIXED(scanner->error, "%s%.*s", depth ? "." : "",
                         (int)(length < MAX_SHOWN ? length : MAX_SHOWN), start + 1);
}

static bool scan_container(JsonScanner *scanner, int depth) {
    if (depth >= MAX_NESTING)
        return FAIL(scanner->error, "too deeply nested: the limit is %d levels", MAX_NESTING);
    char closing_bracket = *scanner->at++ == '{' ? '}' : ']';
    if (!skip_whitespace(scanner))
        return false;
    bool is_indexed = depth == 1 && scanner->in_list && closing_bracket == ']';
    for (size_t index = 0; *scanner->at != closing_bracket; index++) {
        const char *start = scanner->at;
        if (is_indexed)
            record_item_start(scanner);
        if ((closing_bracket == '}' && !scan_key(scanner, depth)) ||
            !scan_value(scanner, depth + 1))
            return fail_in_item(scanner, start, closing_bracket == '}', index, depth);
        if (*scanner->at == closing_bracket)
            break;
        if (*scanner->at != ',')
            return expected(scanner, closing_bracket == '}' ? "a comma or }" : "a comma or ]");
        char *comma = scanner->at++;
        if (!skip_whitespace(scanner))
            return false;
        if (*scanner->at == closing_bracket)
            *comma = ' ';
    }
    if (is_indexed)
        record_item_start(scanner);
    scanner->at++;
    return true;
}

static bool scan_word(JsonScanner *scanner) {
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncmp(scanner->at, words[i], strlen(words[i])) == 0) {
            scanner->at += strlen(words[i]);
            return true;
        }
    }
    return fail_value(scanner, "a value (a number, \"text\", true, false, [...] or {...})");
}

// Also skips the blanks on both sides.
static bool scan_value(JsonScanner *scanner, int depth) {
    if (!skip_whitespace(scanner))
        return false;
    ARRAY_PUSH(scanner->scan->value_lines, scanner->line);
    char first = *scanner->at;
    bool ok = first == '{' || first == '['      ? scan_container(scanner, depth)
              : first == '"'                    ? scan_string(scanner)
              : first == '-' || is_digit(first) ? scan_number(scanner)
                                                : scan_word(scanner);
    return ok && skip_whitespace(scanner);
}

static bool scan_document(JsonScanner *scanner) {
    if (!skip_whitespace(scanner))
        return false;
    if (!*scanner->at)
        return FAIL(scanner->error, "the file is empty");
    return scan_value(scanner, 0) && (!*scanner->at || expected(scanner, "nothing more"));
}

static const uint32_t *assign_lines(cJSON *node, const uint32_t *lines) {
    node->valueint = (int)*lines++;
    for (cJSON *child = node->child; child; child = child->next)
        lines = assign_lines(child, lines);
    return lines;
}

bool json_scan(char *text, const char *name, const char *list_key, JsonScan *scan, Error *error) {
    *scan = (JsonScan){text};
    JsonScanner scanner = {.line = 1, .scan = scan, .list_key = list_key, .error = error};
    scanner.at = text;
    if (scan_document(&scanner))
        return true;
    // A program may write a whole scene on one line.
    enum { LONG_LINE = 120 };
    size_t column = 1;
    for (const char *at = scanner.at; at > text && at[-1] != '\n'; at--)
        column += (at[-1] & 0xc0) != 0x80;
    if (column > LONG_LINE)
        return FAIL_PREFIXED(error, "%s:%u:%zu: ", name, scanner.line, column);
    bool lacks_path = scanner.needs_key_path && error->message[0] == ':';
    return FAIL_PREFIXED(error, "%s:%u%s", name, scanner.line, lacks_path ? "" : ": ");
}

void json_scan_free(JsonScan *scan) {
    free(scan->value_lines.items);
    free(scan->item_starts.items);
}

static void set_origin(cJSON *node, int origin) {
    node->valueint = origin;
    for (cJSON *child = node->child; child; child = child->next)
        set_origin(child, origin);
}

static cJSON *parse_validated(const char *text, size_t length) {
    return memory_require(cJSON_ParseWithLength(text, length));
}

cJSON *json_tree(const JsonScan *scan) {
    cJSON *tree = parse_validated(scan->text, strlen(scan->text));
    assign_lines(tree, scan->value_lines.items);
    return tree;
}

cJSON *json_item_tree(const JsonScan *scan, size_t index) {
    const uint32_t *start = &scan->item_starts.items[index];
    return parse_validated(scan->text + start[0], start[1] - start[0]);
}

cJSON *json_tree_without_items(const JsonScan *scan) {
    const Indices *starts = &scan->item_starts;
    const char *after = scan->text + starts->items[starts->count - 1];
    Bytes text = {0};
    bytes_append(&text, scan->text, starts->items[0]);
    bytes_append(&text, after, strlen(after));
    cJSON *tree = parse_validated((const char *)text.items, text.count);
    set_origin(tree, 0); // cJSON puts a number's value there
    free(text.items);
    return tree;
}

bool json_parse(char *text, const char *name, cJSON **tree, Error *error) {
    JsonScan scan;
    bool ok = json_scan(text, name, NULL, &scan, error);
    if (ok)
        *tree = json_tree(&scan);
    json_scan_free(&scan);
    return ok;
}

void json_mark_as_override(cJSON *tree, int tag) { set_origin(tree, -1 - tag); }
