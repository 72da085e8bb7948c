#include "core/base/text_parse.h"

#include <string.h>

bool text_parse_size(const char *text, long max, long *width, long *height) {
    if (!text_parse_count(&text, max, width) || (*text != 'x' && *text != 'X'))
        return false;
    text++;
    return text_parse_count(&text, max, height) && !*text && *width && *height;
}

static const char *item_end(const char *at) {
    bool is_quoted = false;
    for (int depth = 0; *at && (*at != ',' || depth > 0 || is_quoted); at++) {
        if (is_quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted)
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return at;
}

void text_parse_list(const char *list, TextList *items) {
    for (bool more = true; more;) {
        list += strspn(list, " ");
        const char *end = item_end(list), *last = end;
        while (last > list && last[-1] == ' ')
            last--;
        ARRAY_PUSH(*items, text_format("%.*s", (int)(last - list), list));
        more = *end;
        list = end + 1;
    }
}
