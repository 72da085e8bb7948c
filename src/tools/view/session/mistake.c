// A message goes from the outside in, as "SCENE: bodies[1].file: MESH:12: ...".
#include "tools/view/session/mistake.h"

#include "core/base/text_decode.h"
#include "scene/schema/schema.h"

enum { MAX_SHOWN_BYTES = 240 };

typedef struct {
    const char *file, *after; // the second is in the message, past the colon
} NamedFile;

static void find_later_mention(const char *message, const char *path, NamedFile *last) {
    for (const char *at = message; *path && (at = strstr(at, path)); at++) {
        const char *end = at + strlen(path);
        if (*end == ':' && end + 1 >= last->after && (at == message || at[-1] == ' '))
            *last = (NamedFile){path, end + 1};
    }
}

static bool starts_with_scene_key(const char *path) {
    size_t length = strcspn(path, ".[: ");
    for (size_t i = 0; i < SCENE_TABLE.field_count; i++)
        if (strlen(SCENE_TABLE.fields[i].key) == length &&
            strncmp(SCENE_TABLE.fields[i].key, path, length) == 0)
            return path[strcspn(path, ": ")] == ':';
    return false;
}

// 0 if the scene lacks the key. A name may stand for an object that the path goes on into.
static long line_of_key(const Bytes *scene_text, const char *path) {
    Bytes text = {0};
    ARRAY_COPY(text, *scene_text);
    cJSON *tree = NULL;
    Error unused;
    bool is_parsed = text.count && json_parse((char *)text.items, "", &tree, &unused);
    const cJSON *node = is_parsed ? tree : NULL;
    while ((cJSON_IsObject(node) || cJSON_IsArray(node)) && *path != ':') {
        path += strspn(path, ".[");
        size_t length = strcspn(path, ".[]:");
        char *step = text_format("%.*s", (int)length, path);
        node = cJSON_IsArray(node) ? cJSON_GetArrayItem(node, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(node, step);
        path += length + (path[length] == ']');
        free(step);
    }
    long line = node ? json_line(node) : 0;
    cJSON_Delete(tree);
    free(text.items);
    return line;
}

static char *text_of_line(const Bytes *text, long line) {
    size_t at = 0, length = 0;
    while (at < text->count && line > 1)
        line -= text->items[at++] == '\n';
    while (at + length < text->count && text->items[at + length] != '\n' &&
           (length < MAX_SHOWN_BYTES || (text->items[at + length] & 0xc0) == 0x80))
        length++;
    return length ? text_format("%.*s", (int)length, text->items + at) : NULL;
}

Mistake mistake_locate(const Error *error, const char *name, const Bytes *scene_text,
                       const FileWatch *files) {
    const char *message = error->message;
    Mistake mistake = {text_format("%s", message), .is_in_flags = strstr(message, ": --set ")};
    NamedFile last = {NULL, message};
    for (size_t i = 0; i < files->files.count; i++)
        find_later_mention(message, files->files.items[i].path, &last);
    find_later_mention(message, name, &last);
    if (!last.file || !text_parse_count(&last.after, INT32_MAX, &mistake.line) ||
        *last.after != ':')
        mistake.line = 0;
    Bytes text = {0};
    ARRAY_COPY(text, *scene_text);
    Error unused;
    if (!text_decode(&text, name, &unused))
        text.count = 0;
    size_t length = strlen(name);
    if (!mistake.line && strncmp(message, name, length) == 0 &&
        strncmp(message + length, ": ", 2) == 0 && starts_with_scene_key(message + length + 2)) {
        ARRAY_PUSH(text, 0);
        mistake.line = text.count > 1 ? line_of_key(&text, message + length + 2) : 0;
        mistake.is_in_flags = !mistake.line;
        last.file = mistake.line ? name : last.file;
    }
    mistake.file = last.file ? text_format("%s", last.file) : NULL;
    if (mistake.line && last.file == name)
        mistake.text = text_of_line(&text, mistake.line);
    free(text.items);
    return mistake;
}

void mistake_free(Mistake *mistake) {
    free(mistake->message);
    free(mistake->file);
    free(mistake->text);
    *mistake = (Mistake){0};
}
