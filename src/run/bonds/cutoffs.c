// Builds the table of cut-offs from the elements, one number, or a list by pair of types.
#include "run/bonds/cutoffs.h"

#include "core/model/trajectory.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/units.h"
#include "run/bonds/chemistry.h"
#include "run/bonds/site_grid.h"
#include "scene/trajectory.h"

#define LIST_EXAMPLE "\"Ti-O=2.3,Sr-O=3\""

// As a type in a pair, it stands for all.
#define ANY_TYPE SIZE_MAX

typedef struct {
    size_t a, b; // types
    double length;
} PairCutoff;

typedef struct {
    ARRAY(PairCutoff) pairs;
    double others;    // for the pairs that are not listed
    bool by_elements; // in place of that
} CutoffList;

static double stated_angstrom(const Model *model) {
    const char *symbol = run_units(model).length;
    char *unit = text_format("%s", symbol ? symbol : "");
    double metres = unit_metres(sv_from(unit));
    free(unit);
    return metres > 0 && metres < 1e-8 ? 1e-10 / metres : 0;
}

static const Element *element_of_entry(const RunDesc *desc, size_t entry) {
    const char *type = trajectory_desc_type(&desc->scene, &desc->model, entry);
    return type ? element_find(type) : NULL;
}

// What the import took an angstrom to be, from the atoms' spacing.
static double assumed_angstrom(const RunDesc *desc) {
    const Finding *stated = model_finding(&desc->model, "angstrom"),
                  *radius = model_finding(&desc->model, "radius");
    if (stated)
        return strtod(stated->value, NULL);
    for (size_t id = 0;
         radius && strcmp(radius->value, "elements") == 0 && id < desc->model.bodies.count; id++) {
        const Body *body = &desc->model.bodies.items[id];
        const Element *element = element_of_entry(desc, body->desc_index);
        if (element && body->shape.kind == SHAPE_SPHERE)
            return shape_radius(body->shape) / element->radius;
    }
    return NAN;
}

double cutoffs_angstrom(const RunDesc *desc) {
    if (!desc->scene.trajectory || !model_has_elements(&desc->model))
        return 0;
    double stated = stated_angstrom(&desc->model);
    if (stated > 0)
        return stated;
    double scale = number_or(desc->scene.trajectory->scale, 1), guess = assumed_angstrom(desc);
    if (!(guess > 1e-60 && guess < 1e60))
        return scale;
    // The spacing gives a unit such as the nanometre only roughly.
    double power = scale;
    while (guess < 0.8 * power)
        power /= 10;
    while (guess >= 8 * power)
        power *= 10;
    return guess < 1.9 * power ? power : guess;
}

static bool find_type(const TextList *types, StringView name, size_t *type) {
    name = sv_trim(name);
    *type = ANY_TYPE;
    for (size_t i = 0; i < types->count; i++)
        if (strlen(types->items[i]) == name.length &&
            memcmp(types->items[i], name.at, name.length) == 0)
            *type = i;
    return *type != ANY_TYPE || sv_equals(name, "*");
}

static bool fail_types(const TextList *types, StringView pair, Error *error) {
    enum { MAX_LISTED = 20 };
    Bytes known = {0};
    text_append(&known, "%s", types->count ? "the types are " : "the run has no types");
    for (size_t i = 0; i < types->count && i < MAX_LISTED; i++)
        text_append(&known, "%s%s", i ? ", " : "", types->items[i]);
    error_set(error, "\"%.*s\" is not two types joined by \"-\"; %s%s", SV_SHOWN(pair),
              (char *)known.items, types->count > MAX_LISTED ? "..." : "");
    free(known.items);
    return false;
}

// A type may have a hyphen of its own, as "Cl-" does, so each is tried in turn.
static bool read_pair(const TextList *types, StringView names, PairCutoff *pair, Error *error) {
    for (size_t i = 0; i < names.length; i++)
        if (names.at[i] == '-' && find_type(types, (StringView){names.at, i}, &pair->a) &&
            find_type(types, sv_skip(names, i + 1), &pair->b))
            return true;
    return fail_types(types, names, error);
}

static bool read_item(CutoffList *list, const TextList *types, StringView item, Error *error) {
    if (sv_equals(item, "auto")) {
        list->by_elements = true;
        return true;
    }
    const char *equals = memrchr(item.at, '=', item.length);
    size_t start = equals ? (size_t)(equals - item.at) + 1 : 0;
    PairCutoff pair;
    if (!decimal_read(sv_trim(sv_skip(item, start)), &pair.length, &(char){0}) ||
        !(pair.length == 0 || (pair.length >= 1e-30 && pair.length <= MAX_TRAJECTORY_COORDINATE)))
        return FAIL(error, "\"%.*s\" has no valid distance; expected a list such as " LIST_EXAMPLE,
                    SV_SHOWN(item));
    if (!equals)
        list->others = pair.length;
    else if (read_pair(types, (StringView){item.at, start - 1}, &pair, error))
        ARRAY_PUSH(list->pairs, pair);
    else
        return false;
    return true;
}

static bool read_list(CutoffList *list, const BondStyle *style, const TextList *types,
                      Error *error) {
    list->by_elements = bond_style_source(style) == BONDS_FROM_ELEMENTS;
    if (list->by_elements || !style->cutoff.name) {
        list->others = list->by_elements ? 0 : style->cutoff.number;
        return true;
    }
    char *text = text_format("%s", style->cutoff.name), *rest = text;
    bool ok = true;
    while (ok && rest)
        ok = read_item(list, types, sv_trim(sv_from(strsep(&rest, ","))), error);
    free(text);
    return ok || FAIL_PREFIXED(error, "display.bonds.cutoff: ");
}

static bool is_listed(const CutoffList *list, size_t type) {
    for (size_t i = 0; i < list->pairs.count; i++)
        if (list->pairs.items[i].a == type || list->pairs.items[i].b == type)
            return true;
    return false;
}

// A type that the list names has a kind of its own. The others share one for each element.
static bool assign_kinds(Cutoffs *cutoffs, const CutoffList *list, const TextList *types,
                         Constituent kinds[MAX_SITE_KINDS], Error *error) {
    bool is_own[MAX_SITE_KINDS] = {0};
    cutoffs->kinds = 1;
    for (size_t type = 0; type < types->count; type++) {
        const Element *element = list->by_elements ? element_find(types->items[type]) : NULL;
        bool is_named = is_listed(list, type);
        size_t kind = 0;
        while (kind < cutoffs->kinds &&
               (is_named || is_own[kind] || kinds[kind].element != element))
            kind++;
        if (kind == MAX_SITE_KINDS)
            return FAIL(error, "display.bonds: more than the limit of %d elements and named types",
                        MAX_SITE_KINDS - 1);
        cutoffs->kinds += kind == cutoffs->kinds;
        kinds[kind].element = element;
        is_own[kind] = is_named;
        ARRAY_PUSH(cutoffs->kind_of_type, (uint8_t)kind);
    }
    return true;
}

// The bodies of one scene entry are of one type.
static void count_atoms(const RunDesc *desc, Constituent *kinds, size_t kind_count) {
    size_t entries = desc->scene.body_descs.count, *counts = memory_new(entries, sizeof *counts);
    for (size_t id = 0; id < desc->model.bodies.count; id++)
        counts[desc->model.bodies.items[id].desc_index]++;
    for (size_t entry = 0; entry < entries; entry++) {
        const Element *element = counts[entry] ? element_of_entry(desc, entry) : NULL;
        size_t kind = 0;
        while (kind + 1 < kind_count && kinds[kind].element != element)
            kind++;
        kinds[kind].count += (double)counts[entry];
    }
    free(counts);
}

static void set_from_elements(Cutoffs *cutoffs, const RunDesc *desc, Constituent *kinds) {
    count_atoms(desc, kinds, cutoffs->kinds);
    Chemistry chemistry = chemistry_of(kinds, cutoffs->kinds);
    double angstrom = cutoffs_angstrom(desc);
    for (size_t a = 0; a < cutoffs->kinds; a++)
        for (size_t b = 0; b < cutoffs->kinds; b++)
            if (kinds[a].element && kinds[b].element)
                cutoffs->lengths.items[a * cutoffs->kinds + b] =
                    angstrom * chemistry_cutoff(&chemistry, kinds[a].element, kinds[b].element);
}

static void set_pair(Cutoffs *cutoffs, PairCutoff pair) {
    for (size_t a = 0; a < cutoffs->kinds; a++)
        for (size_t b = 0; b < cutoffs->kinds; b++)
            if ((pair.a == ANY_TYPE || cutoffs->kind_of_type.items[pair.a] == a) &&
                (pair.b == ANY_TYPE || cutoffs->kind_of_type.items[pair.b] == b))
                cutoffs->lengths.items[a * cutoffs->kinds + b] =
                    cutoffs->lengths.items[b * cutoffs->kinds + a] = pair.length;
}

static bool fill_table(Cutoffs *cutoffs, const CutoffList *list, const RunDesc *desc,
                       Error *error) {
    if (list->by_elements && cutoffs_angstrom(desc) == 0)
        return FAIL(error,
                    "bonds by radii need types that are chemical elements, and this run has none; "
                    "give --bonds a distance, or a LAMMPS data file");
    Constituent kinds[MAX_SITE_KINDS] = {0};
    if (!assign_kinds(cutoffs, list, model_types(&desc->model), kinds, error))
        return false;
    ARRAY_EXTEND(cutoffs->lengths, cutoffs->kinds * cutoffs->kinds);
    set_pair(cutoffs, (PairCutoff){ANY_TYPE, ANY_TYPE, list->others});
    if (list->by_elements)
        set_from_elements(cutoffs, desc, kinds);
    for (size_t i = 0; i < list->pairs.count; i++)
        set_pair(cutoffs, list->pairs.items[i]);
    for (size_t i = 0; i < cutoffs->lengths.count; i++)
        cutoffs->longest = scalar_max(cutoffs->longest, cutoffs->lengths.items[i]);
    return true;
}

bool cutoffs_build(Cutoffs *cutoffs, const BondStyle *style, const RunDesc *desc, Error *error) {
    *cutoffs = (Cutoffs){0};
    CutoffList list = {0};
    bool ok = read_list(&list, style, model_types(&desc->model), error) &&
              fill_table(cutoffs, &list, desc, error);
    free(list.pairs.items);
    return ok;
}

void cutoffs_free(Cutoffs *cutoffs) {
    free(cutoffs->kind_of_type.items);
    free(cutoffs->lengths.items);
    *cutoffs = (Cutoffs){0};
}
