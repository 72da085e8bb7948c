#include "cli/commands/info_import.h"

#include <stdio.h>

static cJSON *number_or_string(const char *value) {
    char *end;
    double number = strtod(value, &end);
    bool is_number = *value && !*end && isfinite(number) && !value[strspn(value, "+-.0123456789e")];
    return is_number ? cJSON_CreateNumber(number) : cJSON_CreateString(value);
}

static void print_object(KvPrinter *printer, const Model *model) {
    cJSON *object = cJSON_CreateObject();
    for (size_t i = 0; i < model->findings.count; i++) {
        const Finding *finding = &model->findings.items[i];
        cJSON *item = cJSON_AddObjectToObject(object, finding->topic);
        cJSON_AddItemToObject(item, "value", number_or_string(finding->value));
        cJSON_AddStringToObject(item, "source", finding->source);
        cJSON_AddStringToObject(item, "note", finding->reason);
    }
    kv_add(printer, "import", object);
}

void info_import_print(KvPrinter *printer, const Model *model) {
    if (printer->json && model->findings.count)
        print_object(printer, model);
    for (size_t i = 0; !printer->json && i < model->findings.count; i++) {
        const Finding *finding = &model->findings.items[i];
        printf("import.%-12s%s (%s%s%s)\n", finding->topic, finding->value,
               strcmp(finding->source, "file") == 0 ? "from the file" : finding->source,
               *finding->reason ? ": " : "", finding->reason);
    }
}
