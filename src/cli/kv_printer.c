#include "cli/kv_printer.h"

#include "core/base/text.h"

#include <stdio.h>

// Takes over the value. With no text for the line, that shows its JSON.
static void add(KvPrinter *printer, const char *key, cJSON *value, const char *text,
                const char *unit) {
    if (printer->json) {
        printer->object = printer->object ? printer->object : cJSON_CreateObject();
        cJSON_AddItemToObject(printer->object, key, value);
        return;
    }
    Bytes json = {0};
    json_print_and_delete(value, JSON_COMPACT, &json);
    printf("%-*s%s%s%s\n", printer->key_width, key, text ? text : (const char *)json.items,
           *unit ? " " : "", unit);
    free(json.items);
}

void kv_add(KvPrinter *printer, const char *key, cJSON *value) {
    add(printer, key, value, NULL, "");
}

void kv_flag(KvPrinter *printer, const char *key, bool flag) {
    kv_add(printer, key, cJSON_CreateBool(flag));
}

void kv_string(KvPrinter *printer, const char *key, const char *word) {
    add(printer, key, cJSON_CreateString(word), word, "");
}

void kv_number(KvPrinter *printer, const char *key, double number) {
    kv_add(printer, key, cJSON_CreateNumber(number));
}

void kv_measurement(KvPrinter *printer, const char *key, double number, const char *unit) {
    char *text = text_format("%.9g", number + 0.0); // never -0
    add(printer, key, cJSON_CreateNumber(number), text, unit);
    free(text);
}

void kv_vector(KvPrinter *printer, const char *key, Vec3 vector, const char *unit) {
    char *text = text_format("[%.9g, %.9g, %.9g]", vector.x + 0.0, vector.y + 0.0, vector.z + 0.0);
    add(printer, key, json_vector(vector), text, unit);
    free(text);
}

void kv_name_pair(KvPrinter *printer, const char *key, const char *first, const char *second) {
    cJSON *names = cJSON_CreateStringArray((const char *[]){first, second}, 2);
    Bytes text = {0};
    json_print(names->child, JSON_COMPACT, &text);
    text_append(&text, " and ");
    json_print(names->child->next, JSON_COMPACT, &text);
    add(printer, key, names, (const char *)text.items, "");
    free(text.items);
}

void kv_null(KvPrinter *printer, const char *key, const char *reason) {
    add(printer, key, cJSON_CreateNull(), reason, "");
}

void kv_finish(KvPrinter *printer) {
    if (!printer->object)
        return;
    Bytes text = {0};
    json_print_and_delete(printer->object, JSON_COMPACT, &text);
    printer->object = NULL;
    puts((const char *)text.items);
    free(text.items);
}
