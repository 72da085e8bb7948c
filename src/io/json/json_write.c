// cJSON's own printer changes the last digit of some doubles, so it is not used.
#include "io/json/json.h"

#include "core/base/number_text.h"
#include "core/base/text.h"

#include <string.h>

static void write_plain(const char *plain, Bytes *text) {
    bytes_append(text, plain, strlen(plain));
}

typedef struct {
    const cJSON *node;
} Member;

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const Member *)a)->node->string, ((const Member *)b)->node->string);
}

static void write_container(const cJSON *node, Bytes *text) {
    bool is_object = cJSON_IsObject(node);
    ARRAY(Member) members = {0};
    for (const cJSON *child = node->child; child; child = child->next)
        ARRAY_PUSH(members, (Member){child});
    if (is_object && members.count)
        qsort(members.items, members.count, sizeof *members.items, compare_keys);
    write_plain(is_object ? "{" : "[", text);
    for (size_t i = 0; i < members.count; i++) {
        write_plain(i ? "," : "", text);
        if (is_object) {
            text_append_quoted(text, members.items[i].node->string);
            write_plain(":", text);
        }
        json_write(members.items[i].node, text);
    }
    write_plain(is_object ? "}" : "]", text);
    free(members.items);
}

void json_write(const cJSON *node, Bytes *text) {
    if (cJSON_IsObject(node) || cJSON_IsArray(node)) {
        write_container(node, text);
    } else if (cJSON_IsString(node)) {
        text_append_quoted(text, node->valuestring);
    } else if (cJSON_IsRaw(node)) {
        write_plain(node->valuestring, text);
    } else if (cJSON_IsNumber(node)) {
        char number[NUMBER_TEXT_BYTES];
        text_from_number(node->valuedouble, number);
        write_plain(number, text);
    } else {
        write_plain(cJSON_IsNull(node) ? "null" : cJSON_IsTrue(node) ? "true" : "false", text);
    }
}
