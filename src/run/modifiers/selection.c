#include "run/modifiers/selection.h"

#include "run/modifiers/lattice.h"

// Whether the name holds the first plain characters of some pattern, as in name:find("^wall").
static bool matches_pattern(const char *text, const char *name) {
    if (!strstr(text, "find") && !strstr(text, "match") && !strstr(text, "sub"))
        return false;
    for (const char *quote = strpbrk(text, "\"'"); quote;) {
        const char *plain = quote + 1 + strspn(quote + 1, "^.*"), *end = strchr(quote + 1, *quote);
        size_t length = strcspn(plain, "^$%.[*+-?(\"'");
        if (length && memmem(name, strlen(name), plain, length))
            return true;
        quote = end ? strpbrk(end + 1, "\"'") : NULL;
    }
    return false;
}

static bool is_named(const Expression *expression, const char *text, const char *name) {
    return name &&
           (expression_mentions(expression, "name") || expression_mentions(expression, "group")) &&
           (expression_mentions(expression, name) || matches_pattern(text, name));
}

bool selection_compile(Selection *selection, const char *text, const char *key, const RunDesc *desc,
                       Error *error) {
    *selection = (Selection){0};
    if (!text)
        return true;
    if (!(selection->expression = expression_compile_condition(text, desc, error)))
        return FAIL_PREFIXED(error, "%s: %s: ", desc->name, key);
    const Expression *expression = selection->expression;
    if (expression_mentions(expression, "fixed"))
        return true;
    for (uint32_t id = 0; id < desc->model.bodies.count; id++) {
        const Body *body = &desc->model.bodies.items[id];
        if (!body_has_images(body) && !is_named(expression, text, body->name) &&
            !is_named(
                expression, text,
                desc->scene.body_descs.items[scene_item_of(&desc->scene, body->desc_index)].name))
            ARRAY_PUSH(selection->spared, id);
    }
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
