// Keeps the last JSON result of `topple compare`, for look-ups by path.
#include "tests/support/compare_result.h"

#include "tests/support/check.h"
#include "tests/support/shell.h"

static cJSON *result;

const char *compare_gives(int status, const char *arguments) {
    const Outcome *outcome = shell("topple compare %s", arguments);
    check(outcome->status == status, "status %d from: topple compare %s\n%s%s", outcome->status,
          arguments, outcome->out, outcome->err);
    return outcome->out;
}

void compare_json(int status, const char *arguments) {
    char *with_json = text_format("%s --json", arguments);
    const char *text = compare_gives(status, with_json);
    free(with_json);
    cJSON_Delete(result);
    result = cJSON_ParseWithOpts(text, NULL, true);
    check(cJSON_IsObject(result), "not one JSON object: %s", text);
}

const cJSON *result_at(const char *path) {
    const cJSON *node = result;
    char copy[200], *rest = copy;
    snprintf(copy, sizeof copy, "%s", path);
    for (const char *key; node && (key = strsep(&rest, "."));)
        node = cJSON_IsArray(node) ? cJSON_GetArrayItem(node, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(node, key);
    check(node, "there is no %s in %s", path, cJSON_PrintUnformatted(result));
    return node;
}

double result_number(const char *path) {
    check(cJSON_IsNumber(result_at(path)), "%s is no number", path);
    return result_at(path)->valuedouble;
}

const char *result_text(const char *path) {
    check(cJSON_IsString(result_at(path)), "%s is no string", path);
    return result_at(path)->valuestring;
}
