#include "tools/view/session/mistake.h"

#include "core/base/text.h"

enum { MAX_LINE_BYTES = 240 };

static char *line_text(const Bytes *text, long line) {
    const uint8_t *at = text->items, *end = at + text->count;
    while (at < end && line > 1)
        line -= *at++ == '\n';
    int length = 0;
    while (at + length < end && !strchr("\r\n", at[length]) &&
           (length < MAX_LINE_BYTES || (at[length] & 0xc0) == 0x80))
        length++;
    return length ? text_format("%.*s", length, at) : NULL;
}

// A message goes from the outside in, as "SCENE: bodies[1].file: MESH:12: ...". So the place is the
// last "FILE:" in it.
Mistake mistake_locate(const Error *error, const FileWatch *files, const Bytes *scene_text) {
    const char *message = error->message, *file = NULL, *after = message;
    for (size_t i = 0; i < files->files.count; i++) {
        const char *path = files->files.items[i].path;
        for (const char *at = message; *path && (at = strstr(at, path)); at++) {
            const char *end = at + strlen(path);
            if (*end == ':' && end > after && (at == message || at[-1] == ' ')) {
                file = path;
                after = end;
            }
        }
    }
    Mistake mistake = {text_format("%s", message), file ? text_format("%s", file) : NULL};
    after += file != NULL;
    if (!file || !text_parse_count(&after, INT32_MAX, &mistake.line) || *after != ':')
        mistake.line = 0;
    else if (scene_text->count && file == files->files.items[0].path)
        mistake.text = line_text(scene_text, mistake.line);
    return mistake;
}

void mistake_free(Mistake *mistake) {
    free(mistake->message);
    free(mistake->file);
    free(mistake->text);
    *mistake = (Mistake){0};
}
