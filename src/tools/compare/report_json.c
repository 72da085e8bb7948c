// The report of `compare --json`.
#include "io/json/json.h"
#include "tools/compare/messages.h"
#include "tools/compare/report.h"

static const char *const PAIR_NAMES[PAIR_KINDS] = {"different", "resized", "missing", "extra",
                                                   "unreadable"};
static const char *const UPDATE_NAMES[] = {NULL, "written", "removed", "kept"};
static const char *const DIVERGENCE_NAMES[] = {
    [DIVERGENCE_MOVED] = "moved",         [DIVERGENCE_TURNED] = "turned",
    [DIVERGENCE_RESIZED] = "resized",     [DIVERGENCE_RESHAPED] = "reshaped",
    [DIVERGENCE_ADDED] = "added",         [DIVERGENCE_REMOVED] = "removed",
    [DIVERGENCE_RECOLORED] = "recolored", [DIVERGENCE_CELL] = "cell",
    [DIVERGENCE_ENDED] = "ended"};

static void add_values(cJSON *object, const double *values) {
    for (Measure measure = 0; measure < MEASURES; measure++)
        cJSON_AddNumberToObject(object, MEASURE_INFO[measure].key, values ? values[measure] : NAN);
}

static void add_sightings(cJSON *object, const char *key, const Exhibit *exhibit, bool of_shadows) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (size_t run = 0; run < exhibit->witness_count; run++) {
        const Witness *witness = &exhibit->witnesses[run];
        const Sightings *sightings = of_shadows ? &witness->shadows : &witness->seen;
        for (size_t i = 0; i < sightings->count; i++) {
            cJSON *item = json_append_object(array);
            json_add_string(item, "name", sightings->items[i].body);
            cJSON_AddNumberToObject(item, "share", sightings->items[i].share);
            json_add_string(item, "run", witness->run);
            cJSON_AddNumberToObject(item, "frame", (double)witness->frame);
        }
    }
}

static void add_region(cJSON *object, const Comparison *comparison, const Pair *pair) {
    if (!pair || !metrics_differ(&pair->metrics)) {
        cJSON_AddNullToObject(object, "region");
        return;
    }
    Area area = pair->metrics.worst;
    cJSON *region = cJSON_AddObjectToObject(object, "region");
    cJSON_AddNumberToObject(region, "x", area.x);
    cJSON_AddNumberToObject(region, "y", area.y);
    cJSON_AddNumberToObject(region, "width", area.width);
    cJSON_AddNumberToObject(region, "height", area.height);
    const Exhibit *exhibit = exhibit_of(comparison, pair);
    if (!exhibit || !exhibit->witness_count)
        return;
    add_sightings(object, "bodies", exhibit, false);
    add_sightings(object, "shadows", exhibit, true);
}

static void add_pair(cJSON *object, const Comparison *comparison, const Pair *pair) {
    bool is_measured = pair->kind == PAIR_MEASURED;
    json_add_string(object, "status",
                    is_measured && !metrics_differ(&pair->metrics) ? "identical"
                                                                   : PAIR_NAMES[pair->kind]);
    add_values(object, is_measured ? pair->metrics.values : NULL);
    cJSON *broken = cJSON_AddArrayToObject(object, "broken");
    for (Measure measure = 0; measure < MEASURES; measure++)
        if (pair->broken >> measure & 1)
            cJSON_AddItemToArray(broken, cJSON_CreateString(MEASURE_INFO[measure].key));
    add_region(object, comparison, pair);
    for (PairSide side = 0; side < SIDES; side++) {
        const int size[] = {pair->widths[side], pair->heights[side]};
        cJSON_AddItemToObject(object, side == SIDE_NEW ? "new_size" : "reference_size",
                              size[0] ? cJSON_CreateIntArray(size, 2) : cJSON_CreateNull());
    }
    if (pair->problem)
        json_add_string(object, "problem", pair->problem);
    if (pair->update)
        json_add_string(object, "update", UPDATE_NAMES[pair->update]);
}

static void add_worst_values(cJSON *object, const Comparison *comparison) {
    Metrics worst = metrics_of_equals(0, 0, &comparison->ignored);
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Pair *pair = &comparison->pairs.items[i];
        for (Measure measure = 0; pair->kind == PAIR_MEASURED && measure < MEASURES; measure++)
            worst.values[measure] = (MEASURE_INFO[measure].higher_is_better ? fmin : fmax)(
                worst.values[measure], pair->metrics.values[measure]);
    }
    add_values(object, comparison->counts[PAIR_MEASURED] ? worst.values : NULL);
}

static void add_folders(cJSON *object, const Comparison *comparison) {
    const Pair *worst = comparison->exhibit_count ? comparison->exhibits[0].pair : NULL;
    cJSON_AddNumberToObject(object, "count", (double)comparison->pairs.count);
    cJSON_AddNumberToObject(object, "failures", (double)comparison->failures);
    add_worst_values(object, comparison);
    json_add_string(object, "worst_frame", worst ? worst->name : NULL);
    add_region(object, comparison, worst);
    cJSON *frames = cJSON_AddArrayToObject(object, "frames");
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const Pair *pair = &comparison->pairs.items[i];
        cJSON *item = json_append_object(frames);
        json_add_string(item, "name", pair->name);
        cJSON_AddBoolToObject(item, "passed", pair_passes(pair));
        add_pair(item, comparison, pair);
    }
}

static void add_divergence(cJSON *parent, const char *key, const Divergence *event) {
    if (!event->kind) {
        cJSON_AddNullToObject(parent, key);
        return;
    }
    cJSON *object = cJSON_AddObjectToObject(parent, key);
    bool has_gap = event->kind <= DIVERGENCE_RESHAPED;
    json_add_string(object, "kind", DIVERGENCE_NAMES[event->kind]);
    json_add_string(object, "body", event->body);
    cJSON_AddNumberToObject(object, "frame", (double)event->frame);
    cJSON_AddNumberToObject(object, "film_frame", (double)event->film_frame);
    cJSON_AddNumberToObject(object, "time", event->time);
    cJSON_AddNumberToObject(object, "distance",
                            has_gap || event->kind == DIVERGENCE_CELL ? event->distance : NAN);
    cJSON_AddNumberToObject(object, "degrees", has_gap ? event->degrees : NAN);
    cJSON_AddNumberToObject(object, "growth", has_gap ? 2 * event->growth : NAN);
}

static void add_texts(cJSON *object, const char *key, const Texts *texts) {
    json_add_strings(object, key, (const char *const *)texts->items, texts->count);
}

static void add_runs(cJSON *object, const RunChange *change) {
    cJSON_AddBoolToObject(object, "motion_changed", run_change_in_motion(change));
    cJSON_AddBoolToObject(object, "look_changed", run_change_in_look(change));
    add_divergence(object, "first_divergence", &change->first);
    add_divergence(object, "largest_divergence", &change->largest);
    add_divergence(object, "first_recolored", &change->recolored);
    cJSON_AddNumberToObject(object, "bodies", (double)change->bodies);
    cJSON_AddNumberToObject(object, "bodies_diverged", (double)change->diverged);
    cJSON_AddNumberToObject(object, "reference_keyframes", (double)change->frames[SIDE_REFERENCE]);
    cJSON_AddNumberToObject(object, "new_keyframes", (double)change->frames[SIDE_NEW]);
    add_texts(object, "physics_keys", &change->physics_keys);
    add_texts(object, "look_keys", &change->look_keys);
}

void report_json(Findings findings, Bytes *text) {
    const Comparison *comparison = findings.pictures;
    const char *const *paths = comparison ? comparison->paths : findings.runs->paths;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddBoolToObject(object, "passed", findings_pass(findings));
    json_add_string(object, "reference", paths[SIDE_REFERENCE]);
    json_add_string(object, "new", paths[SIDE_NEW]);
    if (!comparison)
        add_runs(object, findings.runs);
    else if (comparison->of_folders)
        add_folders(object, comparison);
    else
        add_pair(object, comparison, comparison->pairs.items);
    if (comparison && findings.runs)
        add_runs(cJSON_AddObjectToObject(object, "runs"), findings.runs);
    json_print_and_delete(object, JSON_COMPACT, text);
    text_append(text, "\n");
}
