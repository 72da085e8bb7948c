// All JSON is printed here, by cJSON, from a copy of the tree that it prints faithfully.
#include "io/json/json.h"

#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/base/text_decode.h"

#include <math.h>

static _Thread_local Arena *node_arena;

void json_use_arena(Arena *arena) { node_arena = arena; }

static void *allocate(size_t size) {
    return node_arena ? arena_new(node_arena, size, 1) : memory_require(malloc(size));
}

static void release(void *memory) {
    if (!node_arena)
        free(memory);
}

// cJSON would otherwise drop a value when memory runs out, and every caller would have to check.
__attribute__((constructor)) static void install_allocator(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

// cJSON changes the last digit of about a fifth of all doubles, so numbers go in as raw text.
static cJSON *printable_number(double number) {
    if (!isfinite(number))
        return cJSON_CreateNull();
    char digits[NUMBER_TEXT_BYTES];
    number_to_text(number + 0.0, digits); // never -0
    return cJSON_CreateRaw(digits);
}

// A file's name may hold bytes that are not UTF-8, which JSON cannot.
static cJSON *printable_string(const char *string) {
    const uint8_t *at = (const uint8_t *)string, *end = at + strlen(string);
    if (at + text_utf8_valid_length(at, (size_t)(end - at)) == end)
        return cJSON_CreateStringReference(string);
    Bytes valid = {0};
    while (at < end) {
        size_t length = text_utf8_char_length(at, (size_t)(end - at));
        if (length)
            bytes_append(&valid, at, length);
        else
            text_append(&valid, "\\x%02x", (unsigned)*at);
        at += length ? length : 1;
    }
    ARRAY_PUSH(valid, '\0');
    cJSON *node = cJSON_CreateString((const char *)valid.items);
    free(valid.items);
    return node;
}

typedef struct {
    const cJSON *node;
} ObjectMember;

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const ObjectMember *)a)->node->string, ((const ObjectMember *)b)->node->string);
}

static cJSON *printable(const cJSON *node, bool sorted);

static cJSON *printable_object(const cJSON *object, bool sorted) {
    ARRAY(ObjectMember) members = {0};
    for (const cJSON *child = object->child; child; child = child->next)
        ARRAY_PUSH(members, (ObjectMember){child});
    if (sorted && members.count)
        qsort(members.items, members.count, sizeof *members.items, compare_keys);
    cJSON *copy = cJSON_CreateObject();
    for (size_t i = 0; i < members.count; i++)
        cJSON_AddItemToObjectCS(copy, members.items[i].node->string,
                                printable(members.items[i].node, sorted));
    free(members.items);
    return copy;
}

// The copy borrows the tree's keys and strings.
static cJSON *printable(const cJSON *node, bool sorted) {
    if (cJSON_IsNumber(node))
        return printable_number(node->valuedouble);
    if (cJSON_IsString(node))
        return printable_string(node->valuestring);
    if (cJSON_IsObject(node))
        return printable_object(node, sorted);
    if (!cJSON_IsArray(node))
        return cJSON_Duplicate(node, false);
    cJSON *copy = cJSON_CreateArray();
    for (const cJSON *child = node->child; child; child = child->next)
        cJSON_AddItemToArray(copy, printable(child, sorted));
    return copy;
}

// In place. cJSON lays text out with tabs and newlines, which it escapes within strings.
static void respace(char *text, bool one_line) {
    char *end = text, previous = '\0';
    for (const char *at = text; *at; previous = *at++) {
        bool is_layout = *at == '\t' || *at == '\n';
        if (is_layout && (previous == ':' || (one_line && previous == ',')))
            *end++ = ' ';
        else if (!is_layout || !one_line)
            *end++ = *at;
    }
    *end = '\0';
}

void json_print(const cJSON *node, JsonStyle style, Bytes *text) {
    cJSON *copy = printable(node, style == JSON_CANONICAL);
    char *printed =
        memory_require(style == JSON_CANONICAL ? cJSON_PrintUnformatted(copy) : cJSON_Print(copy));
    cJSON_Delete(copy);
    if (style != JSON_CANONICAL)
        respace(printed, style == JSON_COMPACT);
    bytes_append(text, printed, strlen(printed) + 1);
    text->count--;
    cJSON_free(printed);
}

void json_print_and_delete(cJSON *tree, JsonStyle style, Bytes *text) {
    json_print(tree, style, text);
    cJSON_Delete(tree);
}

char *json_assignment(const char *path, cJSON *value) {
    Bytes text = {0};
    text_append(&text, "%s=", path);
    json_print_and_delete(value, JSON_COMPACT, &text);
    return (char *)text.items;
}

cJSON *json_add_string(cJSON *object, const char *key, const char *string) {
    return string ? cJSON_AddStringToObject(object, key, string)
                  : cJSON_AddNullToObject(object, key);
}

cJSON *json_add_strings(cJSON *object, const char *key, const char *const *strings, size_t count) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(strings[i]));
    return array;
}

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

cJSON *json_vector(Vec3 vector) {
    return cJSON_CreateDoubleArray((const double[]){vector.x, vector.y, vector.z}, 3);
}
