#include "core/base/number_text.h"
#include "tools/compare/escape.h"
#include "tools/compare/messages.h"
#include "tools/compare/report.h"

static const char *const PAIR_NAMES[PAIR_KINDS] = {"different", "resized", "missing", "extra",
                                                   "unreadable"};
static const char *const UPDATE_NAMES[] = {NULL, "written", "removed", "kept"};
static const char *const DIVERGENCE_NAMES[] = {
    [DIVERGENCE_MOVED] = "moved",         [DIVERGENCE_TURNED] = "turned",
    [DIVERGENCE_RESIZED] = "resized",     [DIVERGENCE_RESHAPED] = "reshaped",
    [DIVERGENCE_ADDED] = "added",         [DIVERGENCE_REMOVED] = "removed",
    [DIVERGENCE_RECOLORED] = "recolored", [DIVERGENCE_ENDED] = "ended"};

// Starts a member, or with no key an item, after a comma unless it is the first.
static void begin(Bytes *out, const char *key) {
    if (!strchr("{[", out->items[out->count - 1]))
        text_append(out, ", ");
    if (key)
        text_append(out, "\"%s\": ", key);
}

static void put_raw(Bytes *out, const char *key, const char *json) {
    begin(out, key);
    text_append(out, "%s", json);
}

static void put_flag(Bytes *out, const char *key, bool flag) {
    put_raw(out, key, flag ? "true" : "false");
}

static void put_number(Bytes *out, const char *key, double number) {
    char text[NUMBER_TEXT_BYTES] = "null";
    if (isfinite(number))
        text_from_number(number + 0.0, text);
    put_raw(out, key, text);
}

static void put_text(Bytes *out, const char *key, const char *text) {
    put_raw(out, key, text ? "" : "null");
    if (text)
        escape_json(out, text);
}

static void put_values(Bytes *out, const double *values) {
    for (Measure measure = 0; measure < MEASURES; measure++)
        put_number(out, MEASURE_INFO[measure].key, values ? values[measure] : NAN);
}

static void put_sightings(Bytes *out, const char *key, const Exhibit *exhibit, bool of_shadows) {
    put_raw(out, key, "[");
    for (size_t run = 0; run < exhibit->witness_count; run++) {
        const Witness *witness = &exhibit->witnesses[run];
        const Sightings *sightings = of_shadows ? &witness->shadows : &witness->seen;
        for (size_t i = 0; i < sightings->count; i++) {
            put_raw(out, NULL, "{");
            put_text(out, "name", sightings->items[i].body);
            put_number(out, "share", sightings->items[i].share);
            put_text(out, "run", witness->run);
            put_number(out, "frame", (double)witness->frame);
            text_append(out, "}");
        }
    }
    text_append(out, "]");
}

static void put_region(Bytes *out, const Comparison *comparison, const Pair *pair) {
    if (!pair || !metrics_differ(&pair->metrics)) {
        put_raw(out, "region", "null");
        return;
    }
    Area area = pair->metrics.worst;
    begin(out, "region");
    text_append(out, "{\"x\": %d, \"y\": %d, \"width\": %d, \"height\": %d}", area.x, area.y,
                area.width, area.height);
    const Exhibit *exhibit = exhibit_of(comparison, pair);
    if (!exhibit || !exhibit->witness_count)
        return;
    put_sightings(out, "bodies", exhibit, false);
    put_sightings(out, "shadows", exhibit, true);
}

static void put_pair(Bytes *out, const Comparison *comparison, const Pair *pair) {
    bool is_measured = pair->kind == PAIR_MEASURED;
    put_text(out, "status",
             is_measured && !metrics_differ(&pair->metrics) ? "identical" : PAIR_NAMES[pair->kind]);
    put_values(out, is_measured ? pair->metrics.values : NULL);
    put_raw(out, "broken", "[");
    for (Measure measure = 0; measure < MEASURES; measure++)
        if (pair->broken >> measure & 1)
            put_text(out, NULL, MEASURE_INFO[measure].key);
    text_append(out, "]");
    put_region(out, comparison, pair);
    for (PairSide side = 0; side < SIDES; side++) {
        begin(out, side == SIDE_NEW ? "new_size" : "reference_size");
        if (pair->widths[side])
            text_append(out, "[%d, %d]", pair->widths[side], pair->heights[side]);
        else
            text_append(out, "null");
    }
    if (pair->problem)
        put_text(out, "problem", pair->problem);
    if (pair->update)
        put_text(out, "update", UPDATE_NAMES[pair->update]);
}

static void put_worst_values(Bytes *out, const Comparison *comparison) {
    Metrics worst = metrics_of_equals(0, 0, &comparison->ignored);
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Pair *pair = &comparison->pairs.items[i];
        for (Measure measure = 0; pair->kind == PAIR_MEASURED && measure < MEASURES; measure++)
            worst.values[measure] = (MEASURE_INFO[measure].higher_is_better ? fmin : fmax)(
                worst.values[measure], pair->metrics.values[measure]);
    }
    put_values(out, comparison->counts[PAIR_MEASURED] ? worst.values : NULL);
}

static void put_folders(Bytes *out, const Comparison *comparison) {
    const Pair *worst = comparison->exhibit_count ? comparison->exhibits[0].pair : NULL;
    put_number(out, "count", (double)comparison->pairs.count);
    put_number(out, "failures", (double)comparison->failures);
    put_worst_values(out, comparison);
    put_text(out, "worst_frame", worst ? worst->name : NULL);
    put_region(out, comparison, worst);
    put_raw(out, "frames", "[");
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Pair *pair = &comparison->pairs.items[i];
        put_raw(out, NULL, "{");
        put_text(out, "name", pair->name);
        put_flag(out, "passed", pair_passes(pair));
        put_pair(out, comparison, pair);
        text_append(out, "}");
    }
    text_append(out, "]");
}

static void put_divergence(Bytes *out, const char *key, const Divergence *event) {
    put_raw(out, key, event->kind ? "{" : "null");
    if (!event->kind)
        return;
    bool has_gap = event->kind <= DIVERGENCE_RESHAPED;
    put_text(out, "kind", DIVERGENCE_NAMES[event->kind]);
    put_text(out, "body", event->body);
    put_number(out, "frame", (double)event->frame);
    put_number(out, "film_frame", (double)event->film_frame);
    put_number(out, "time", event->time);
    put_number(out, "distance", has_gap ? event->distance : NAN);
    put_number(out, "degrees", has_gap ? event->degrees : NAN);
    put_number(out, "growth", has_gap ? 2 * event->growth : NAN);
    text_append(out, "}");
}

static void put_texts(Bytes *out, const char *key, const Texts *texts) {
    put_raw(out, key, "[");
    for (size_t i = 0; i < texts->count; i++)
        put_text(out, NULL, texts->items[i]);
    text_append(out, "]");
}

static void put_runs(Bytes *out, const RunChange *change) {
    put_flag(out, "motion_changed", run_change_in_motion(change));
    put_flag(out, "look_changed", run_change_in_look(change));
    put_divergence(out, "first_divergence", &change->first);
    put_divergence(out, "largest_divergence", &change->largest);
    put_divergence(out, "first_recolored", &change->recolored);
    put_number(out, "bodies", (double)change->bodies);
    put_number(out, "bodies_diverged", (double)change->diverged);
    put_number(out, "reference_keyframes", (double)change->frames[SIDE_REFERENCE]);
    put_number(out, "new_keyframes", (double)change->frames[SIDE_NEW]);
    put_texts(out, "physics_keys", &change->physics_keys);
    put_texts(out, "look_keys", &change->look_keys);
}

void report_json(Findings findings, Bytes *out) {
    const Comparison *comparison = findings.pictures;
    const char *const *paths = comparison ? comparison->paths : findings.runs->paths;
    text_append(out, "{");
    put_flag(out, "passed", findings_pass(findings));
    put_text(out, "reference", paths[SIDE_REFERENCE]);
    put_text(out, "new", paths[SIDE_NEW]);
    if (!comparison)
        put_runs(out, findings.runs);
    else if (comparison->of_folders)
        put_folders(out, comparison);
    else
        put_pair(out, comparison, comparison->pairs.items);
    if (comparison && findings.runs) {
        put_raw(out, "runs", "{");
        put_runs(out, findings.runs);
        text_append(out, "}");
    }
    text_append(out, "}\n");
}
