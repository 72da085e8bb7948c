#include "animation/overlay/categories.h"

#include "core/math/srgb.h"
#include "run/expression/labels.h"

// Hues a golden angle apart in Oklab, whose distances match the eye's, with the lightness on a
// second low-discrepancy sequence. Near numbers get unlike colours, however many there are.
static Vec3 numbered_color(double number) {
    double count = fmod(fabs(number), 1e6);
    double turns = 0.7 + 0.3819660112501051 * count, level = 0.3 + 0.3027756377319946 * count;
    double lightness = 0.54 + 0.28 * (level - floor(level));
    SinCos hue = scalar_sin_cos_turns(turns - floor(turns));
    double a = 0.135 * hue.cos, b = 0.135 * hue.sin;
    Vec3 cones = {lightness + 0.39634 * a + 0.21580 * b, lightness - 0.10556 * a - 0.06385 * b,
                  lightness - 0.08948 * a - 1.29149 * b};
    cones = vec3_mul(cones, vec3_mul(cones, cones));
    Vec3 linear = {vec3_dot(cones, (Vec3){4.07674, -3.30771, 0.23097}),
                   vec3_dot(cones, (Vec3){-1.26844, 2.60976, -0.34132}),
                   vec3_dot(cones, (Vec3){-0.00420, -0.70342, 1.70761})};
    return srgb_from_linear(vec3_min(vec3_max(linear, vec3_splat(0)), vec3_splat(1)));
}

// How many of the codes are below it.
static size_t lower_bound(const ColorKey *key, double code) {
    size_t low = 0, high = key->swatches.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (key->swatches.items[middle].code < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Swatch *categories_find(const ColorKey *key, double code) {
    size_t index = lower_bound(key, code);
    return index < key->swatches.count && key->swatches.items[index].code == code
               ? &key->swatches.items[index]
               : NULL;
}

Swatch *categories_add(ColorKey *key, double code, char *label) {
    if (key->swatches.count == MAX_LISTED_CATEGORIES) {
        key->has_higher = true;
        free(label);
        return NULL;
    }
    size_t index = lower_bound(key, code), after = key->swatches.count - index;
    ARRAY_PUSH(key->swatches, (Swatch){0});
    Swatch *swatch = key->swatches.items + index;
    memmove(swatch + 1, swatch, after * sizeof *swatch);
    *swatch = (Swatch){code, .place = (uint32_t)key->categories.count};
    ARRAY_PUSH(key->categories, label);
    return swatch;
}

typedef struct {
    char *label;
    Swatch *swatch;
} Category;

static int compare_categories(const void *first, const void *second) {
    const Category *a = first, *b = second;
    double x = label_number(a->label), y = label_number(b->label);
    int order = isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
    order = order ? order : strverscmp(a->label, b->label);
    return order ? order : (a->swatch > b->swatch) - (a->swatch < b->swatch);
}

void categories_sort(ColorKey *key) {
    size_t count = key->swatches.count;
    Category *sorted = memory_new(count + 1, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (Category){key->categories.items[key->swatches.items[i].place],
                               &key->swatches.items[i]};
    qsort(sorted, count, sizeof *sorted, compare_categories);
    for (uint32_t place = 0; place < count; place++) {
        key->categories.items[place] = sorted[place].label;
        sorted[place].swatch->place = place;
    }
    free(sorted);
}

void categories_assign_colors(ColorKey *key) {
    for (size_t i = 0; i < key->swatches.count; i++) {
        Swatch *swatch = &key->swatches.items[i];
        if (!swatch->is_own)
            swatch->color = key->has_numbered_colors         ? numbered_color(swatch->code)
                            : swatch->place < MAX_CATEGORIES ? color_map_category(swatch->place)
                                                             : numbered_color(swatch->place);
    }
}

void categories_keep(ColorKey *key, const uint8_t *is_kept) {
    uint32_t places[MAX_LISTED_CATEGORIES] = {0}, count = 0;
    for (size_t i = 0; i < key->categories.count; i++) {
        places[i] = count;
        if (is_kept[i])
            key->categories.items[count++] = key->categories.items[i];
        else
            free(key->categories.items[i]);
    }
    key->categories.count = count;
    count = 0;
    for (size_t i = 0; i < key->swatches.count; i++) {
        Swatch swatch = key->swatches.items[i];
        if (is_kept[swatch.place])
            key->swatches.items[count++] =
                (Swatch){swatch.code, swatch.color, swatch.is_own, places[swatch.place]};
    }
    key->swatches.count = count;
}

// Whether it added any.
static bool add_missing(ColorKey *key, const ColorKey *other) {
    size_t count = key->swatches.count;
    for (size_t i = 0; i < other->swatches.count; i++) {
        Swatch theirs = other->swatches.items[i];
        Swatch *added =
            categories_find(key, theirs.code)
                ? NULL
                : categories_add(key, theirs.code,
                                 text_format("%s", other->categories.items[theirs.place]));
        if (added)
            *added = (Swatch){theirs.code, theirs.color, theirs.is_own, added->place};
    }
    return key->swatches.count > count;
}

void categories_merge(ColorKey *a, ColorKey *b) {
    if (add_missing(a, b)) {
        categories_sort(a);
        categories_assign_colors(a);
    }
    if (a == b)
        return;
    ARRAY_COPY(b->swatches, a->swatches);
    text_list_free(&b->categories);
    b->categories = (TextList){0};
    for (size_t i = 0; i < a->categories.count; i++)
        ARRAY_PUSH(b->categories, text_format("%s", a->categories.items[i]));
    b->has_numbered_colors = a->has_numbered_colors;
    a->has_higher = b->has_higher = a->has_higher || b->has_higher;
}

Vec3 categories_color(const ColorKey *key, double code) {
    const Swatch *swatch = categories_find(key, code);
    return swatch ? swatch->color : numbered_color(isfinite(code) ? code : 0);
}
