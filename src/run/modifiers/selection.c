#include "run/modifiers/selection.h"

#include "run/modifiers/lattice.h"

#include <ctype.h>

// What an expression's text mentions.
typedef struct {
    TextList literals;
    bool has_fixed, has_names, has_patterns;
} Mentions;

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static Mentions find_mentions(const char *text) {
    Mentions mentions = {0};
    while (*text) {
        size_t length = 0;
        if (*text == '"' || *text == '\'') {
            length = strcspn(text + 1, *text == '"' ? "\"" : "'");
            ARRAY_PUSH(mentions.literals, text_format("%.*s", (int)length, text + 1));
            text += length + 1 + (text[length + 1] != '\0');
            continue;
        }
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        mentions.has_fixed |= is_word(text, length, "fixed");
        mentions.has_names |= is_word(text, length, "name") || is_word(text, length, "group");
        mentions.has_patterns |= is_word(text, length, "find") || is_word(text, length, "match") ||
                                 is_word(text, length, "sub");
        text += length ? length : 1;
    }
    return mentions;
}

// A pattern names whatever holds its first run of plain characters.
static bool is_named(const Mentions *mentions, const char *name) {
    for (size_t i = 0; name && mentions->has_names && i < mentions->literals.count; i++) {
        const char *literal = mentions->literals.items[i],
                   *plain = literal + strspn(literal, "^.*");
        size_t length = strcspn(plain, "^$%.[*+-?(");
        if (strcmp(literal, name) == 0 ||
            (mentions->has_patterns && length && memmem(name, strlen(name), plain, length)))
            return true;
    }
    return false;
}

bool selection_compile(Selection *selection, const char *text, const char *key, const RunDesc *desc,
                       Error *error) {
    *selection = (Selection){0};
    if (!text)
        return true;
    if (!(selection->expression = expression_compile_condition(text, desc, error)))
        return FAIL_PREFIXED(error, "%s: %s: ", desc->name, key);
    Mentions mentions = find_mentions(text);
    for (uint32_t id = 0; !mentions.has_fixed && id < desc->model.bodies.count; id++) {
        const Body *body = &desc->model.bodies.items[id];
        if (!body_has_images(body) && !is_named(&mentions, body->name) &&
            !is_named(&mentions, desc->scene.body_descs.items[body->desc_index].name))
            ARRAY_PUSH(selection->spared, id);
    }
    text_list_free(&mentions.literals);
    return true;
}

void selection_free(Selection *selection) {
    expression_free(selection->expression);
    free(selection->spared.items);
}

bool selection_test(const Selection *selection, const Frame *frame, Bytes *holds, Error *error) {
    ARRAY_RESIZE(*holds, frame->states.count);
    if (!expression_test(selection->expression, frame, holds->items, error))
        return false;
    for (size_t i = 0; i < selection->spared.count; i++) {
        const BodyState *state = frame_find(frame, selection->spared.items[i]);
        if (state)
            holds->items[state - frame->states.items] = true;
    }
    return true;
}

static int compare_ids(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

bool selection_spares(const Selection *selection, uint32_t id) {
    const Indices *spared = &selection->spared;
    return spared->count && bsearch(&id, spared->items, spared->count, sizeof id, compare_ids);
}
