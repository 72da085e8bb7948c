#include "cli/kv_printer.h"

#include "core/base/number_text.h"
#include "core/base/text.h"

#include <stdio.h>

typedef struct {
    char text[NUMBER_TEXT_BYTES];
} Digits;

static Digits digits_of(const KvPrinter *facts, double number) {
    Digits digits;
    number += 0.0; // never "-0"
    if (facts->json)
        text_from_number(number, digits.text);
    else
        snprintf(digits.text, sizeof digits.text, "%.9g", number);
    return digits;
}

void facts_print(KvPrinter *facts, const char *key, const char *value, const char *unit) {
    if (facts->json)
        printf("%s\"%s\": %s", facts->printed++ ? ", " : "{", key, value);
    else
        printf("%-*s%s%s%s\n", facts->key_width, key, value, *unit ? " " : "", unit);
}

void facts_word(KvPrinter *facts, const char *key, const char *word) {
    char *value = text_format(facts->json ? "\"%s\"" : "%s", word);
    facts_print(facts, key, value, "");
    free(value);
}

void facts_number(KvPrinter *facts, const char *key, double number) {
    char text[NUMBER_TEXT_BYTES];
    text_from_number(number, text);
    facts_print(facts, key, text, "");
}

void facts_measure(KvPrinter *facts, const char *key, double number, const char *unit) {
    Digits digits = digits_of(facts, number);
    facts_print(facts, key, digits.text, unit);
}

void facts_vector(KvPrinter *facts, const char *key, Vec3 vector, const char *unit) {
    Digits x = digits_of(facts, vector.x), y = digits_of(facts, vector.y);
    Digits z = digits_of(facts, vector.z);
    char *value = text_format("[%s, %s, %s]", x.text, y.text, z.text);
    facts_print(facts, key, value, unit);
    free(value);
}

void facts_names(KvPrinter *facts, const char *key, const char *first, const char *second) {
    Bytes value = {0};
    text_append(&value, "%s", facts->json ? "[" : "");
    text_append_quoted(&value, first);
    text_append(&value, "%s", facts->json ? ", " : " and ");
    text_append_quoted(&value, second);
    text_append(&value, "%s", facts->json ? "]" : "");
    facts_print(facts, key, (const char *)value.items, "");
    free(value.items);
}

void facts_missing(KvPrinter *facts, const char *key, const char *reason) {
    facts_print(facts, key, facts->json ? "null" : reason, "");
}

void facts_finish(const KvPrinter *facts) {
    if (facts->json)
        puts("}");
}
