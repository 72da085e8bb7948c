#include "animation/series/quantity_text.h"

static char *trimmed(const char *start, const char *end) {
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return text_format("%.*s", (int)(end - start), start);
}

void quantity_text_split(const char *list, TextList *items) {
    for (bool more = true; more;) {
        const char *end = argument_end(list);
        while (*end && *end != ',')
            end = argument_end(end + 1);
        ARRAY_PUSH(*items, trimmed(list, end));
        more = *end;
        list = end + 1;
    }
}

Statistic quantity_text_statistic(const char *text, char **argument) {
    size_t length = strcspn(text, " (");
    const char *open = text + length + strspn(text + length, " ");
    if (strcmp(text, "count") == 0) {
        *argument = trimmed(open, open);
        return STATISTIC_COUNT;
    }
    Statistic statistic = *open == '(' ? statistic_find(text, length, open + 1) : STATISTIC_NONE;
    const char *close = statistic ? argument_end(open + 1) : NULL;
    bool is_whole = close && !close[1 + strspn(close + 1, " ")];
    *argument = is_whole ? trimmed(open + 1, close) : text_format("%s", text);
    return is_whole ? statistic : STATISTIC_NONE;
}
