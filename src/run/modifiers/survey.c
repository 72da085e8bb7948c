// Reads a few keyframes from all over the run, and the others only if those show nothing.
#include "run/modifiers/survey.h"

#include "run/frame_stream.h"
#include "run/interpolator.h"
#include "run/modifiers/apply.h"
#include "run/modifiers/scratch.h"

enum { SAMPLES = 5 };

static size_t stride_of(const Run *run) {
    return pool_range_count(run->tpk->keyframes.count, SAMPLES);
}

static bool fail_as_empty(const Run *run, const char *key, const char *text, Error *error) {
    return FAIL(error, "%s: %s: \"%s\" holds for no body at any time", run->desc.name, key, text);
}

bool survey_centring(ModifierPipeline *pipeline, const Run *run, Error *error) {
    pipeline->centring.edges = pipeline->wraps;
    Interpolator interpolator = {0};
    Vec3 contrast = {0, 0, 0};
    double found = 0;
    bool ok = true;
    for (size_t first = 0; ok && found == 0 && first < stride_of(run); first++) {
        for (size_t k = first; ok && k < run->tpk->keyframes.count; k += stride_of(run)) {
            ok = interpolator_read_time(&interpolator, run, run->tpk->keyframes.items[k].time,
                                        error);
            const Placement *placement = ok ? &interpolator.modifier_scratch->placement : NULL;
            if (placement && placement->centred.count) {
                contrast = vec3_add(contrast, placement->centre.contrast);
                found++;
            }
        }
    }
    interpolator_free(&interpolator);
    for (int edge = 0; edge < 3; edge++)
        if (vec3_at(contrast, edge) < found)
            pipeline->centring.edges &= ~((uint64_t)1 << edge);
    return ok &&
           (found > 0 || fail_as_empty(run, "display.cell.center", pipeline->cell.center, error));
}

typedef struct {
    const Selection *selection;
    const Run *run;
    Interpolator interpolator;
    FrameStream stream;
    FrameGroup buffer;
    Bytes holds;
    bool is_found;
} Search;

static void search_free(Search *search) {
    interpolator_free(&search->interpolator);
    frame_stream_free(&search->stream);
    frame_group_free(&search->buffer);
    free(search->holds.items);
}

// A fixed body counts only if the expression is about it.
static bool search_frame(Search *search, const Frame *frame, Error *error) {
    if (!selection_test(search->selection, frame, &search->holds, error))
        return FAIL_PREFIXED(error, "%s: ", search->run->desc.name);
    for (size_t i = 0; !search->is_found && i < frame->states.count; i++)
        search->is_found = search->holds.items[i] &&
                           !selection_spares(search->selection, frame->states.items[i].id);
    return true;
}

static bool search_keyframe(Search *search, size_t keyframe, Error *error) {
    const Run *run = search->run;
    if (!frame_stream_suits(run) ||
        expression_traits(search->selection->expression).needs_whole_frame)
        return interpolator_read_time(&search->interpolator, run,
                                      run->tpk->keyframes.items[keyframe].time, error) &&
               search_frame(search, &search->interpolator.frame, error);
    bool ok = frame_stream_open_keyframe(&search->stream, run, keyframe, error);
    for (size_t group = 0; ok && !search->is_found && group < search->stream.group_count; group++)
        ok = frame_stream_read(&search->stream, group, &search->buffer, error) &&
             search_frame(search, &search->buffer.frame, error);
    return ok;
}

bool survey_selection(const Selection *selection, const char *key, const char *text, const Run *run,
                      Error *error) {
    Search search = {selection, run};
    size_t count = run->tpk->keyframes.count;
    // A live run's keyframes come in order.
    size_t stride = run->tpk->wait ? 1 : stride_of(run);
    bool ok = true;
    for (size_t first = 0; first < stride; first++)
        for (size_t k = first; ok && !search.is_found && k < count; k += stride)
            ok = search_keyframe(&search, k, error);
    search_free(&search);
    bool is_only_start = run->desc.is_truncated || (long)count < run->desc.keyframe_count;
    return ok && (search.is_found || is_only_start || fail_as_empty(run, key, text, error));
}

static void test_spared(void *context, const Frame *part, bool is_last) {
    (void)is_last;
    Selection *selection = context;
    for (size_t i = 0; i < selection->spared.count; i++) {
        const BodyState *state = frame_find(part, selection->spared.items[i]);
        if (state && expression_value(selection->expression, part, state) != 1)
            selection->excludes_spared = true;
    }
}

bool survey_spared(Selection *selection, const Run *stored, Error *error) {
    return frame_stream_scan(stored, 1, test_spared, selection, error);
}

static bool has_subject(const Run *run, const Frame *frame) {
    for (size_t i = 0; i < frame->states.count; i++) {
        uint32_t id = frame->states.items[i].id;
        if (run_is_selected(run) ? !selection_spares(&run->modifiers->pipeline->select, id)
                                 : !run->desc.model.bodies.items[id].fixed)
            return true;
    }
    return false;
}

bool run_is_empty_at(const Run *run, double time) {
    Run bodies = run_view(run, VIEW_BODIES);
    const Model *model = &run->desc.model;
    bool may_be_empty = modifiers_filter_bodies(run);
    for (size_t id = 0; run->desc.scene.trajectory && !may_be_empty && id < model->bodies.count;
         id++)
        may_be_empty = model->bodies.items[id].late;
    if (!may_be_empty)
        return false;
    Search search = {0};
    Error unused;
    bool is_streamed = frame_stream_suits(&bodies);
    bool is_empty = is_streamed
                        ? frame_stream_open(&search.stream, &bodies, time, &unused)
                        : interpolator_read_time(&search.interpolator, &bodies, time, &unused) &&
                              !has_subject(run, &search.interpolator.frame);
    for (size_t group = 0; is_empty && group < search.stream.group_count; group++)
        is_empty = frame_stream_read(&search.stream, group, &search.buffer, &unused) &&
                   !has_subject(run, &search.buffer.frame);
    search_free(&search);
    return is_empty;
}
