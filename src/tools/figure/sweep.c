// Expands the Cartesian product of inputs and --vary values, and labels each case.
#include "tools/figure/sweep.h"

#include "core/base/path.h"
#include "core/base/text_parse.h"
#include "run/source_open.h"
#include "run/source_run.h"
#include "tools/movie/settings.h"

enum { MAX_CASES = 64 };

typedef struct {
    const char *path, *key; // the key is the path's last part, or all of it if that is ambiguous
    TextList values;
} Variation;

typedef ARRAY(Variation) Variations;

static const char *last_key(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

static void read_variations(ParameterSweep *sweep, Variations *variations) {
    const StringList *arguments = &sweep->request->variations;
    for (size_t i = 0; i < arguments->count; i++) {
        size_t length = strcspn(arguments->items[i], "=");
        Variation variation = {arena_copy_text(&sweep->texts, arguments->items[i], length)};
        variation.key = last_key(variation.path);
        text_parse_list(arguments->items[i] + length + 1, &variation.values);
        for (size_t j = 0; j < i; j++)
            if (strcmp(last_key(variations->items[j].path), last_key(variation.path)) == 0) {
                variations->items[j].key = variations->items[j].path;
                variation.key = variation.path;
            }
        ARRAY_PUSH(*variations, variation);
    }
}

static const char *stem(ParameterSweep *sweep, const char *path) {
    const char *name = path_basename(path);
    return sweep_format(sweep, "%.*s", (int)(path_extension(name) - name), name);
}

// The input's file stem, or its whole path if another input has the same stem.
static const char *input_label(ParameterSweep *sweep, size_t index) {
    const StringList *inputs = &sweep->request->inputs;
    const char *label = stem(sweep, inputs->items[index]);
    for (size_t i = 0; i < inputs->count; i++)
        if (i != index && strcmp(label, stem(sweep, inputs->items[i])) == 0)
            return inputs->items[index];
    return inputs->count > 1 ? label : "";
}

static SweepCase make_case(ParameterSweep *sweep, const Variations *variations, Overrides common,
                           size_t index, size_t combinations) {
    SweepCase result = {.input_index = index / combinations};
    result.label = input_label(sweep, result.input_index);
    for (size_t i = 0; i < common.count; i++)
        ARRAY_PUSH(result.overrides, common.items[i]);
    for (size_t i = 0; i < variations->count; i++) {
        const Variation *variation = &variations->items[i];
        combinations /= variation->values.count;
        result.value = sweep_format(
            sweep, "%s", variation->values.items[index / combinations % variation->values.count]);
        ARRAY_PUSH(result.overrides, sweep_format(sweep, "%s=%s", variation->path, result.value));
        result.series = result.label;
        result.label = sweep_format(sweep, "%s%s%s = %s", result.label, *result.label ? ", " : "",
                                    variation->key, result.value);
        sweep->varied = variation->key;
        sweep->values = variation->values.count;
    }
    if (sweep->request->labels.count)
        result.series = result.label = sweep->request->labels.items[index];
    result.metadata = cJSON_CreateObject();
    json_add_string(result.metadata, "label", result.label);
    return result;
}

static bool list_cases(ParameterSweep *sweep, const Variations *variations, Overrides common,
                       Error *error) {
    const FigureRequest *request = sweep->request;
    size_t count = request->inputs.count;
    for (size_t i = 0; i < variations->count && count <= MAX_CASES; i++)
        count *= variations->items[i].values.count;
    if (count > MAX_CASES)
        return FAIL(error, "a figure shows at most %d runs", MAX_CASES);
    if (request->labels.count && request->labels.count != count)
        return FAIL(error, "give one --label for each run, or none: there are %zu and %zu",
                    request->labels.count, count);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(sweep->cases,
                   make_case(sweep, variations, common, i, count / request->inputs.count));
    return true;
}

bool sweep_open(ParameterSweep *sweep, const FigureRequest *request, const SourceRequest *common,
                const ExecContext *exec, Error *error) {
    *sweep = (ParameterSweep){request, exec};
    Variations variations = {0};
    read_variations(sweep, &variations);
    bool ok = list_cases(sweep, &variations, common->overrides, error);
    for (size_t i = 0; i < variations.count; i++)
        text_list_free(&variations.items[i].values);
    free(variations.items);
    for (size_t i = 0; ok && i < sweep->cases.count; i++) {
        SweepCase *sweep_case = &sweep->cases.items[i];
        SourceRequest source_request = *common;
        source_request.path = request->inputs.items[sweep_case->input_index];
        source_request.overrides =
            (Overrides){sweep_case->overrides.items, sweep_case->overrides.count};
        ok = source_open(&sweep_case->source, &source_request, exec->progress, error);
        sweep_case->settings = ok ? settings_describe(&sweep_case->source.desc) : NULL;
    }
    return ok;
}

bool sweep_simulate(ParameterSweep *sweep, Error *error) {
    for (size_t i = 0; i < sweep->cases.count; i++)
        if (!source_run(&sweep->cases.items[i].source, sweep->exec, &sweep->cases.items[i].run,
                        error))
            return false;
    return true;
}

void sweep_close(ParameterSweep *sweep) {
    for (size_t i = 0; i < sweep->cases.count; i++) {
        source_close(&sweep->cases.items[i].source);
        free(sweep->cases.items[i].overrides.items);
        cJSON_Delete(sweep->cases.items[i].metadata);
        free(sweep->cases.items[i].settings);
    }
    free(sweep->cases.items);
    arena_free(&sweep->texts);
}
