// The report of `compare --json`.
#include "io/json/json.h"
#include "tools/compare/report/messages.h"
#include "tools/compare/report/report.h"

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
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        cJSON_AddNumberToObject(object, METRIC_INFO[metric].key, values ? values[metric] : NAN);
}

static void add_coverages(cJSON *object, const char *key, const WorstPair *worst_pair,
                          bool of_shadows) {
    cJSON *array = cJSON_AddArrayToObject(object, key);
    for (size_t side = 0; side < worst_pair->pick_count; side++) {
        const RegionBodies *pick = &worst_pair->picks[side];
        const BodyCoverages *coverages = of_shadows ? &pick->shadows : &pick->visible;
        for (size_t i = 0; i < coverages->count; i++) {
            cJSON *item = json_append_object(array);
            json_add_string(item, "name", coverages->items[i].body);
            cJSON_AddNumberToObject(item, "share", coverages->items[i].fraction);
            json_add_string(item, "run", pick->run_name);
            cJSON_AddNumberToObject(item, "frame", (double)pick->frame);
        }
    }
}

static void add_region(cJSON *object, const Comparison *comparison, const ImagePair *pair) {
    if (!pair || !metrics_differ(&pair->metrics)) {
        cJSON_AddNullToObject(object, "region");
        return;
    }
    PixelRect area = pair->metrics.worst;
    cJSON *region = cJSON_AddObjectToObject(object, "region");
    cJSON_AddNumberToObject(region, "x", area.x);
    cJSON_AddNumberToObject(region, "y", area.y);
    cJSON_AddNumberToObject(region, "width", area.width);
    cJSON_AddNumberToObject(region, "height", area.height);
    const WorstPair *worst_pair = comparison_find_worst(comparison, pair);
    if (!worst_pair || !worst_pair->pick_count)
        return;
    add_coverages(object, "bodies", worst_pair, false);
    add_coverages(object, "shadows", worst_pair, true);
}

static void add_pair(cJSON *object, const Comparison *comparison, const ImagePair *pair) {
    bool is_measured = pair->kind == PAIR_MEASURED;
    json_add_string(object, "status",
                    is_measured && !metrics_differ(&pair->metrics) ? "identical"
                                                                   : PAIR_NAMES[pair->kind]);
    add_values(object, is_measured ? pair->metrics.values : NULL);
    cJSON *broken = cJSON_AddArrayToObject(object, "broken");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (pair->broken >> metric & 1)
            cJSON_AddItemToArray(broken, cJSON_CreateString(METRIC_INFO[metric].key));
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
        const ImagePair *pair = &comparison->pairs.items[i];
        for (Metric metric = 0; pair->kind == PAIR_MEASURED && metric < METRIC_COUNT; metric++)
            worst.values[metric] = (METRIC_INFO[metric].higher_is_better ? fmin : fmax)(
                worst.values[metric], pair->metrics.values[metric]);
    }
    add_values(object, comparison->counts[PAIR_MEASURED] ? worst.values : NULL);
}

static void add_folders(cJSON *object, const Comparison *comparison) {
    const ImagePair *worst = comparison->worst_pair_count ? comparison->worst_pairs[0].pair : NULL;
    cJSON_AddNumberToObject(object, "count", (double)comparison->pairs.count);
    cJSON_AddNumberToObject(object, "failures", (double)comparison->failures);
    add_worst_values(object, comparison);
    json_add_string(object, "worst_frame", worst ? worst->name : NULL);
    add_region(object, comparison, worst);
    cJSON *frames = cJSON_AddArrayToObject(object, "frames");
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const ImagePair *pair = &comparison->pairs.items[i];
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

static void add_texts(cJSON *object, const char *key, const TextList *texts) {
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

void report_json(CompareResult result, Bytes *text) {
    const Comparison *comparison = result.images;
    const char *const *paths = comparison ? comparison->paths : result.runs->paths;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddBoolToObject(object, "passed", compare_result_passes(result));
    json_add_string(object, "reference", paths[SIDE_REFERENCE]);
    json_add_string(object, "new", paths[SIDE_NEW]);
    if (!comparison)
        add_runs(object, result.runs);
    else if (comparison->of_folders)
        add_folders(object, comparison);
    else
        add_pair(object, comparison, comparison->pairs.items);
    if (comparison && result.runs)
        add_runs(cJSON_AddObjectToObject(object, "runs"), result.runs);
    json_print_and_delete(object, JSON_COMPACT, text);
    text_append(text, "\n");
}
