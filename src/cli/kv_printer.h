// Named results on standard output: aligned lines for people, or one JSON object for scripts.
#pragma once

#include "core/math/vec3.h"

typedef struct {
    bool json;
    int key_width; // of the lines' first column
    int printed;
} KvPrinter;

// `value` is JSON already. Units, which may be "", appear only in the lines.
void facts_print(KvPrinter *facts, const char *key, const char *value, const char *unit);

// One of the program's own words, which need no escaping.
void facts_word(KvPrinter *facts, const char *key, const char *word);

// A count or a setting, with all its digits.
void facts_number(KvPrinter *facts, const char *key, double number);

// Measurements, which the lines round.
void facts_measure(KvPrinter *facts, const char *key, double number, const char *unit);
void facts_vector(KvPrinter *facts, const char *key, Vec3 vector, const char *unit);

void facts_names(KvPrinter *facts, const char *key, const char *first, const char *second);

// JSON's null. The lines give the reason instead, such as "never".
void facts_missing(KvPrinter *facts, const char *key, const char *reason);

void facts_finish(const KvPrinter *facts);
