#include "run/run_cases.h"

#include "core/base/path.h"
#include "core/base/text_parse.h"
#include "run/source_open.h"

typedef struct {
    const char *path, *key; // the key is the path's last part, or all of it if that is ambiguous
    TextList values;
} Variation;

typedef ARRAY(Variation) Variations;

static const char *last_key(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

static void read_variations(const StringList *arguments, Arena *arena, Variations *variations) {
    for (size_t i = 0; i < arguments->count; i++) {
        size_t length = strcspn(arguments->items[i], "=");
        Variation variation = {arena_copy_text(arena, arguments->items[i], length)};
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

static const char *stem(Arena *arena, const char *path) {
    const char *name = path_basename(path);
    return arena_copy_text(arena, name, (size_t)(path_extension(name) - name));
}

// The input's file stem, or its whole path if another input has the same stem.
static const char *input_label(const StringList *inputs, size_t index, Arena *arena) {
    const char *label = stem(arena, inputs->items[index]);
    for (size_t i = 0; i < inputs->count; i++)
        if (i != index && strcmp(label, stem(arena, inputs->items[i])) == 0)
            return inputs->items[index];
    return inputs->count > 1 ? label : "";
}

static bool names_trajectory(const char *path) {
    return !path_has_extension(path, ".json") && !path_has_extension(path, ".tpk");
}

static RunCase make_case(const CaseRequest *request, const Variations *variations, size_t index,
                         size_t combinations, Arena *arena) {
    const char **assignments = arena_new(arena, variations->count, sizeof *assignments);
    RunCase result = {request->inputs.items[index / combinations], index / combinations,
                      .overrides = {assignments, variations->count}};
    result.label = input_label(&request->inputs, result.input_index, arena);
    for (size_t i = 0; !names_trajectory(result.path) && i < request->inputs.count; i++)
        result.is_beside_trajectory |= names_trajectory(request->inputs.items[i]);
    for (size_t i = 0; i < variations->count; i++) {
        const Variation *variation = &variations->items[i];
        combinations /= variation->values.count;
        result.value = text_format_in_arena(
            arena, "%s", variation->values.items[index / combinations % variation->values.count]);
        assignments[i] = text_format_in_arena(arena, "%s=%s", variation->path, result.value);
        result.series = result.label;
        result.label =
            text_format_in_arena(arena, "%s%s%s = %s", result.label, *result.label ? ", " : "",
                                 variation->key, result.value);
    }
    if (request->labels.count)
        result.series = result.label = request->labels.items[index];
    return result;
}

bool run_cases_list(RunCases *cases, const CaseRequest *request, size_t max_count, const char *what,
                    Arena *arena, Error *error) {
    *cases = (RunCases){0};
    Variations variations = {0};
    read_variations(&request->variations, arena, &variations);
    size_t count = request->inputs.count;
    for (size_t i = 0; i < variations.count && count <= max_count; i++) {
        cases->varied = variations.items[i].key;
        count *= cases->values = variations.items[i].values.count;
    }
    bool ok = (count <= max_count || FAIL(error, "%s shows at most %zu runs", what, max_count)) &&
              (!request->labels.count || request->labels.count == count ||
               FAIL(error, "give one --label for each run, or none: there are %zu and %zu",
                    request->labels.count, count));
    if (ok) {
        cases->items = arena_new(arena, count, sizeof *cases->items);
        cases->count = count;
        cases->combinations = count / request->inputs.count;
    }
    for (size_t i = 0; i < cases->count; i++)
        cases->items[i] = make_case(request, &variations, i, cases->combinations, arena);
    for (size_t i = 0; i < variations.count; i++)
        text_list_free(&variations.items[i].values);
    free(variations.items);
    return ok;
}

bool run_case_open(const RunCase *run_case, const SourceRequest *common, Source *source,
                   const Progress *progress, Error *error) {
    StringList overrides = {0};
    ARRAY_APPEND(overrides, common->overrides);
    ARRAY_APPEND(overrides, run_case->overrides);
    SourceRequest request = *common;
    request.path = run_case->path;
    request.more_path_count = run_case->input_index ? 0 : common->more_path_count;
    request.overrides = (Overrides){overrides.items, overrides.count};
    bool ok = source_open(source, &request, progress, error);
    request.overrides.count = 0;
    for (size_t i = 0; !ok && i < overrides.count; i++)
        if (strncmp(overrides.items[i], "trajectory.", strlen("trajectory.")) != 0)
            overrides.items[request.overrides.count++] = overrides.items[i];
    if (!ok && run_case->is_beside_trajectory && request.overrides.count < overrides.count) {
        source_close(source);
        Error second;
        if (source_open(source, &request, progress, &second))
            ok = !source->desc.scene.trajectory;
        else
            *error = second;
    }
    free(overrides.items);
    return ok;
}
