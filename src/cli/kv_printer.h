// Named results on standard output: aligned lines for people, or one JSON object for scripts.
#pragma once

#include "io/json/json.h"

typedef struct {
    bool json;
    int key_width; // of the lines' first column
    cJSON *object; // in JSON mode, until it is printed
} KvPrinter;

// Takes over the value, which the lines show as JSON too.
void kv_add(KvPrinter *printer, const char *key, cJSON *value);
void kv_flag(KvPrinter *printer, const char *key, bool flag);

void kv_string(KvPrinter *printer, const char *key, const char *word);

// A count or a setting, with all its digits.
void kv_number(KvPrinter *printer, const char *key, double number);

// Measurements, which the lines round. Units, which may be "", appear only in the lines.
void kv_measurement(KvPrinter *printer, const char *key, double number, const char *unit);
void kv_vector(KvPrinter *printer, const char *key, Vec3 vector, const char *unit);

void kv_name_pair(KvPrinter *printer, const char *key, const char *first, const char *second);

// JSON's null. The lines give the reason instead, such as "never".
void kv_null(KvPrinter *printer, const char *key, const char *reason);

void kv_finish(KvPrinter *printer);
