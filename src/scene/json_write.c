// cJSON's own printer changes the last digit of some doubles, so it is not used.
#include "scene/json.h"

#include "base/text.h"

#include <string.h>

static void write_plain(const char *plain, Bytes *text) {
    bytes_append(text, plain, strlen(plain));
}

static void write_string(const char *string, Bytes *text) {
    write_plain("\"", text);
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\')
            text_append(text, "\\%c", *at);
        else if ((unsigned char)*at < ' ')
            text_append(text, "\\u%04x", (unsigned)*at);
        else
            ARRAY_PUSH(*text, (uint8_t)*at);
    }
    write_plain("\"", text);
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
            write_string(members.items[i].node->string, text);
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
        write_string(node->valuestring, text);
    } else if (cJSON_IsNumber(node)) {
        char number[NUMBER_TEXT_BYTES];
        text_from_number(node->valuedouble, number);
        write_plain(number, text);
    } else {
        write_plain(cJSON_IsNull(node) ? "null" : cJSON_IsTrue(node) ? "true" : "false", text);
    }
}
