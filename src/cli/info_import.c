#include "cli/info_import.h"

#include "core/base/number_text.h"

#include <stdio.h>

static void append_value(Bytes *json, const char *value) {
    char *end, digits[NUMBER_TEXT_BYTES];
    double number = strtod(value, &end);
    text_from_number(number, digits);
    if (*value && !*end && isfinite(number) && !value[strspn(value, "+-.0123456789e")])
        text_append(json, "%s", digits);
    else
        text_append_quoted(json, value);
}

static void print_object(KvPrinter *facts, const Model *model) {
    Bytes json = {0};
    for (size_t i = 0; i < model->findings.count; i++) {
        const Finding *finding = &model->findings.items[i];
        text_append(&json, "%s", i ? ", " : "{");
        text_append_quoted(&json, finding->topic);
        text_append(&json, ": {\"value\": ");
        append_value(&json, finding->value);
        text_append(&json, ", \"source\": ");
        text_append_quoted(&json, finding->source);
        text_append(&json, ", \"note\": ");
        text_append_quoted(&json, finding->reason);
        text_append(&json, "}");
    }
    text_append(&json, "}");
    facts_print(facts, "import", (char *)json.items, "");
    free(json.items);
}

void import_account_print(KvPrinter *facts, const Model *model) {
    if (facts->json && model->findings.count)
        print_object(facts, model);
    for (size_t i = 0; !facts->json && i < model->findings.count; i++) {
        const Finding *finding = &model->findings.items[i];
        printf("import.%-12s%s (%s%s%s)\n", finding->topic, finding->value,
               strcmp(finding->source, "file") == 0 ? "from the file" : finding->source,
               *finding->reason ? ": " : "", finding->reason);
    }
}
