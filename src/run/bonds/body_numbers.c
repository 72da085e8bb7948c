#include "run/bonds/body_numbers.h"

#include <limits.h>

static int compare_numbers(const void *a, const void *b) {
    uint64_t x = ((const NumberedBody *)a)->number, y = ((const NumberedBody *)b)->number;
    return (x > y) - (x < y);
}

BodyNumbers body_numbers_list(const RunDesc *desc) {
    const Model *model = &desc->model;
    const Finding *ids = model_finding(model, "ids");
    bool has_rows = ids && strcmp(ids->value, "rows") == 0, is_sorted = true;
    BodyNumbers numbers = {0};
    ARRAY_RESERVE(numbers, model->bodies.count);
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        // A scene's own bodies, which come first, go by their index if they have no name.
        if (desc->scene.trajectory && body->member == 0 && body->shape.kind != SHAPE_PLANE)
            numbers.count = 0;
        const char *name = body->name;
        long parsed = body->member + 1;
        if (body->shape.kind == SHAPE_PLANE ||
            !(has_rows || (text_parse_count(&name, LONG_MAX / 16, &parsed) && !*name)))
            continue;
        uint64_t number = (uint64_t)parsed;
        is_sorted &= !numbers.count || numbers.items[numbers.count - 1].number < number;
        numbers.items[numbers.count++] = (NumberedBody){number, id};
    }
    if (!is_sorted)
        qsort(numbers.items, numbers.count, sizeof *numbers.items, compare_numbers);
    return numbers;
}

uint32_t body_numbers_find(const BodyNumbers *numbers, uint64_t number) {
    uint64_t guess = numbers->count ? number - numbers->items[0].number : 0;
    if (guess < numbers->count && numbers->items[guess].number == number)
        return numbers->items[guess].id;
    const NumberedBody *found = bsearch(&(NumberedBody){number}, numbers->items, numbers->count,
                                        sizeof *found, compare_numbers);
    return found ? found->id : NO_SUCH_BODY;
}
