#include "run/bonds/force_chains.h"

#include "core/base/sort.h"
#include "core/model/color_scale.h"
#include "io/tpk/optional_data.h"
#include "run/bonds/minimum_image.h"
#include "run/bonds/styles.h"
#include "run/interpolator.h"

#include <float.h>

enum { SAMPLED_KEYFRAMES = 32, SAMPLED_LINKS = 4096 };

// The scale ends at this quantile of the forces, so that a few impacts do not dim all the rest.
// For the same reason, it is at most so many times what suits so large a share of the keyframes.
#define TOP_QUANTILE 0.99
#define MAX_SURGE 2
#define USUAL_QUANTILE 0.75

// Links are left out below this fraction of the top of the scale. In a crowd of more than so many,
// they are left out below the mean force, which is the usual bound of the strong network.
#define WEAKEST_FRACTION 0.005
#define MAX_WEAK_FRACTION 0.25
enum { MIN_CROWD_LINKS = 1000 };

// Of a grain's radius, and then of that.
#define WIDEST_LINK 0.4
#define THINNEST_LINK 0.08

// A contact that only one of two keyframes has is not drawn across a gap of more than this
// fraction of its spheres' radii.
#define MAX_GAP 0.25

static bool read_links(const ForceChains *chains, size_t keyframe, Bytes *payload,
                       ContactForces *links, Error *error) {
    const Run *run = chains->run;
    const BondFile *file = chains->file;
    links->count = 0;
    if (file) {
        for (size_t row = file->rows[keyframe].first; row < file->rows[keyframe].end; row++) {
            BodyPair pair = file->pairs[row];
            double force = force_column_at(file, chains->column, row);
            if (force > 0)
                ARRAY_PUSH(*links, (ContactForce){pair.a < pair.b ? pair.a : pair.b,
                                                  pair.a < pair.b ? pair.b : pair.a, force});
        }
        return true;
    }
    // Nothing has been solved at the start, which therefore shows the first tick's forces.
    size_t solved = keyframe || run->tpk->keyframes.count == 1 ? keyframe : 1;
    bool is_recorded;
    return tpk_read_contact_forces(run->tpk, &run->desc.model, solved, payload, links, &is_recorded,
                                   error) &&
           (is_recorded || !solved ||
            FAIL(error,
                 "%s: these keyframes hold no contact forces, as an earlier topple or another "
                 "program wrote them; simulate the scene again",
                 run->desc.name));
}

typedef struct {
    ARRAY(double) forces, tops; // the latter by keyframe, of those with any
    double max;
    size_t most_links; // of any keyframe
} ForceSample;

// It sorts them.
static double quantile_of(double *numbers, size_t count, double quantile) {
    sort_doubles(numbers, count);
    return numbers[(size_t)ceil(quantile * (double)(count - 1))];
}

static void add_to_sample(ForceSample *sample, const ContactForces *links) {
    size_t first = sample->forces.count;
    for (size_t i = 0; i < links->count; i += links->count / SAMPLED_LINKS + 1) {
        ARRAY_PUSH(sample->forces, links->items[i].force);
        sample->max = scalar_max(sample->max, links->items[i].force);
    }
    if (sample->forces.count > first)
        ARRAY_PUSH(sample->tops, quantile_of(sample->forces.items + first,
                                             sample->forces.count - first, TOP_QUANTILE));
    sample->most_links = links->count > sample->most_links ? links->count : sample->most_links;
}

static bool sample_forces(const ForceChains *chains, size_t samples, ForceSample *sample,
                          Error *error) {
    size_t keyframes = chains->run->tpk->keyframes.count;
    samples = samples < keyframes ? samples : keyframes;
    Bytes payload = {0};
    ContactForces links = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < samples; i++) {
        ok = read_links(chains, (2 * i + 1) * keyframes / (2 * samples), &payload, &links, error);
        add_to_sample(sample, &links);
    }
    free(payload.items);
    free(links.items);
    return ok;
}

// That of LAMMPS's style of units, if the run states one.
static const char *force_unit(const ForceChains *chains) {
    static const struct {
        const char *length, *time, *force;
    } styles[] = {{"m", "s", "N"},
                  {"cm", "s", "dyn"},
                  {"\u00c5", "ps", "eV/\u00c5"},
                  {"\u00c5", "fs", "kcal/mol/\u00c5"},
                  {"\u03c3", NULL, "\u03b5/\u03c3"}};
    RunUnits units = run_units(&chains->run->desc.model);
    for (size_t i = 0; units.length && i < COUNT_OF(styles); i++)
        if (strcmp(units.length, styles[i].length) == 0 &&
            (!styles[i].time || strcmp(units.time ? units.time : "s", styles[i].time) == 0))
            return styles[i].force;
    return NULL;
}

bool force_chains_measure(ForceChains *chains, const ForceChainStyle *style, double grain_radius,
                          Error *error) {
    ForceSample sample = {0};
    bool ok = sample_forces(chains, SAMPLED_KEYFRAMES, &sample, error) &&
              (sample.forces.count || sample_forces(chains, SIZE_MAX, &sample, error));
    size_t count = sample.forces.count;
    double top = 1, mean = 0;
    if (count && sample.tops.count)
        top = scalar_min(quantile_of(sample.forces.items, count, TOP_QUANTILE),
                         MAX_SURGE *
                             quantile_of(sample.tops.items, sample.tops.count, USUAL_QUANTILE));
    for (size_t i = 0; sample.most_links > MIN_CROWD_LINKS && i < count; i++)
        mean += scalar_min(sample.forces.items[i], top) / (double)count;
    free(sample.forces.items);
    free(sample.tops.items);
    top = number_or(style->max, style->min >= top ? scalar_max(sample.max, 2 * style->min) : top);
    chains->scale = (ForceScale){chains->file ? "Force" : "Normal force", force_unit(chains),
                                 style->color_map, top, sample.max > 1.01 * top};
    // Only a guess says that such a column is a force, so the bar claims no more than its name.
    const char *name = chains->file ? chains->file->value_names.items[chains->column.first] : NULL;
    if (name && style->is_implied && chains->column.count == 1 && !force_column_is_named_so(name)) {
        chains->scale.name = name;
        chains->scale.unit = NULL;
    }
    chains->min_force =
        number_or(style->min, scalar_clamp(mean, WEAKEST_FRACTION * top, MAX_WEAK_FRACTION * top));
    chains->max_radius = number_or(style->radius, WIDEST_LINK * grain_radius);
    return ok;
}

void force_chains_share_scale(ForceChains *a, ForceChains *b) {
    const ForceChainStyle *x = styles_force_chains(&a->run->desc.scene),
                          *y = styles_force_chains(&b->run->desc.scene);
    if (isnan(x->max) && isnan(y->max))
        a->scale.high = b->scale.high = scalar_max(a->scale.high, b->scale.high);
    a->scale.has_higher = b->scale.has_higher = a->scale.has_higher || b->scale.has_higher;
    if (isnan(x->min) && isnan(y->min))
        a->min_force = b->min_force = scalar_min(a->min_force, b->min_force);
    if (isnan(x->radius) && isnan(y->radius))
        a->max_radius = b->max_radius = scalar_min(a->max_radius, b->max_radius);
}

static int compare_ids(const ContactForce *x, const ContactForce *y) {
    uint64_t first = (uint64_t)x->a << 32 | x->b, second = (uint64_t)y->a << 32 | y->b;
    return (first > second) - (first < second);
}

// A total order, since qsort is not stable.
static int compare_links(const void *a, const void *b) {
    const ContactForce *x = a, *y = b;
    const double keys[][2] = {
        {x->arm.x, y->arm.x}, {x->arm.y, y->arm.y}, {x->arm.z, y->arm.z}, {x->force, y->force}};
    int order = compare_ids(x, y);
    for (size_t i = 0; !order && i < COUNT_OF(keys); i++)
        order = sort_compare_doubles(&keys[i][0], &keys[i][1]);
    return order;
}

// NULL on failure.
static const ContactForces *cached_links(const ForceChains *chains, ForceScratch *scratch,
                                         size_t keyframe, Error *error) {
    ContactForces *links = &scratch->cache[keyframe % 2].links;
    size_t *cached = &scratch->cache[keyframe % 2].keyframe;
    if (*cached == keyframe + 1)
        return links;
    *cached = 0;
    if (!read_links(chains, keyframe, &scratch->payload, links, error))
        return NULL;
    if (links->count)
        qsort(links->items, links->count, sizeof *links->items, compare_links);
    *cached = keyframe + 1;
    return links;
}

typedef struct {
    const ForceChains *chains;
    Frame *frame;
    MinimumImage images;
} LinkWriter;

static void add_link(const LinkWriter *writer, ContactForce link, bool may_have_parted) {
    const ForceChains *chains = writer->chains;
    if (link.force < chains->min_force || link.force == 0)
        return;
    bool has_other = link.b != BOND_NO_BODY;
    const BodyState *a = frame_find(writer->frame, link.a),
                    *b = has_other ? frame_find(writer->frame, link.b) : a;
    if (!a || !b)
        return;
    Vec3 span = has_other ? minimum_image_span(&writer->images, a->pose.position, b->pose.position)
                          : vec3_from(link.arm);
    double length = vec3_length(span);
    if (!(length > 0 && length < FLT_MAX) || (may_have_parted && a->radius > 0 && b->radius > 0 &&
                                              length > (1 + MAX_GAP) * (a->radius + b->radius)))
        return;
    double fraction = scalar_min(link.force / chains->scale.high, 1);
    Bond bond = {link.a,
                 link.b,
                 {(float)span.x, (float)span.y, (float)span.z},
                 (float)(chains->max_radius * (THINNEST_LINK + (1 - THINNEST_LINK) * fraction)),
                 (float)scalar_min(link.force, FLT_MAX)};
    bond_set_color(&bond, color_map_at(chains->scale.map, fraction));
    ARRAY_PUSH(writer->frame->bonds, bond);
}

// Merges two sorted lists.
static void add_blend(const LinkWriter *writer, const ContactForces *before,
                      const ContactForces *after, double fraction, bool are_sized) {
    for (size_t i = 0, k = 0; i < before->count || k < after->count;) {
        int order = i == before->count  ? 1
                    : k == after->count ? -1
                                        : compare_ids(&before->items[i], &after->items[k]);
        ContactForce link = order <= 0 ? before->items[i] : after->items[k];
        link.force *= order <= 0 ? 1 - fraction : fraction;
        if (order == 0) {
            link.force += after->items[k].force * fraction;
            link.arm = float3_from(
                vec3_lerp(vec3_from(link.arm), vec3_from(after->items[k].arm), fraction));
        }
        add_link(writer, link, order != 0 && are_sized);
        i += order <= 0;
        k += order >= 0;
    }
}

bool force_chains_fill(const ForceChains *chains, ForceScratch *scratch, Frame *frame,
                       Error *error) {
    const Run *run = chains->run;
    KeyframePair pair = interpolator_keyframes_around(run, frame->time);
    const ContactForces *before = cached_links(chains, scratch, pair.before, error),
                        *after = before ? cached_links(chains, scratch, pair.after, error) : NULL;
    frame->bonds.count = 0;
    if (!after)
        return false;
    LinkWriter writer = {chains, frame, minimum_image_of(&frame->cell)};
    double start = run->tpk->keyframes.items[pair.before].time,
           end = run->tpk->keyframes.items[pair.after].time;
    if (before != after)
        add_blend(&writer, before, after, (frame->time - start) / (end - start),
                  run_units(&run->desc.model).has_radii);
    for (size_t i = 0; before == after && i < before->count; i++)
        add_link(&writer, before->items[i], !chains->file && pair.before == 0);
    return true;
}

void force_scratch_free(ForceScratch *scratch) {
    for (size_t i = 0; i < COUNT_OF(scratch->cache); i++)
        free(scratch->cache[i].links.items);
    free(scratch->payload.items);
}
