#include "core/base/checksum_comment.h"

#include "core/base/hash.h"
#include "core/base/path.h"
#include "core/base/text.h"

#include <ctype.h>

#define LABEL "topple:checksum "

enum { MAX_CLOSE_BYTES = 4 };

void checksum_comment_append(Bytes *document, const char *open, const char *close) {
    text_append(document, "%s" LABEL, open);
    HashText hash = hash_to_text(hash_bytes(document->items, document->count));
    text_append(document, "%s%s\n", hash.text, close);
}

bool checksum_comment_check(const char *path, Error *why) {
    Bytes content = {0};
    bool ok = path_read_file(path, SIZE_MAX, &content, why);
    size_t covered = 0;
    for (const uint8_t *label;
         ok &&
         (label = memmem(content.items + covered, content.count - covered, LABEL, strlen(LABEL)));)
        covered = (size_t)(label - content.items) + strlen(LABEL);
    while (content.count > covered && isspace(content.items[content.count - 1]))
        content.count--;
    size_t rest = content.count - covered;
    if (ok && covered && rest >= HASH_DIGITS) {
        HashText hash = hash_to_text(hash_bytes(content.items, covered));
        ok = (memcmp(content.items + covered, hash.text, HASH_DIGITS) == 0 &&
              rest <= HASH_DIGITS + MAX_CLOSE_BYTES &&
              !memchr(content.items + covered, '\n', rest)) ||
             FAIL(why, "it was edited after topple made it");
    }
    free(content.items);
    return ok;
}
