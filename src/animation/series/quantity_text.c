#include "animation/series/quantity_text.h"

// The first comma or closing bracket that is outside all brackets and quotes, or the text's end.
static const char *item_end(const char *at) {
    int quote = 0;
    for (int depth = 0; *at && (quote || depth || !strchr(",)]}", *at)); at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : (unsigned char)*at;
        else if (!quote)
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return at;
}

static char *trimmed(const char *start, const char *end) {
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return text_format("%.*s", (int)(end - start), start);
}

void quantity_text_split(const char *list, TextList *items) {
    for (bool more = true; more;) {
        const char *end = item_end(list);
        while (*end && *end != ',')
            end = item_end(end + 1);
        ARRAY_PUSH(*items, trimmed(list, end));
        more = *end;
        list = end + 1;
    }
}

Statistic quantity_text_statistic(const char *text, char **argument) {
    static const char *const names[] = {NULL, "mean", "sum", "min", "max", "std", "count"};
    for (Statistic statistic = STATISTIC_MEAN; statistic <= STATISTIC_COUNT; statistic++) {
        size_t length = strlen(names[statistic]);
        if (strncmp(text, names[statistic], length) != 0)
            continue;
        const char *open = text + length + strspn(text + length, " ");
        const char *close = *open == '(' ? item_end(open + 1) : open;
        if (!*open && statistic == STATISTIC_COUNT) {
            *argument = trimmed(open, open);
            return statistic;
        }
        if (*open == '(' && *close == ')' && !close[1 + strspn(close + 1, " ")]) {
            *argument = trimmed(open + 1, close);
            return statistic;
        }
    }
    *argument = text_format("%s", text);
    return STATISTIC_NONE;
}
