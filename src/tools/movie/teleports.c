#include "tools/movie/teleports.h"

#include "core/model/edits.h"
#include "run/interpolator.h"

typedef struct {
    Jumps *jumps;
    double shown, doubt; // s
} Search;

// The earlier state holds until `time`, and the later one from then on.
static void add_jump(const Search *search, double time, Jump earlier, Jump later) {
    if (pose_equal(earlier.pose, later.pose))
        return;
    bool is_later = time > search->shown;
    Jump jump = is_later ? earlier : later;
    jump.is_later = is_later;
    jump.time = time;
    ARRAY_PUSH(*search->jumps, jump);
}

// A jump's bounce is at its keyframe's time, and has the pose that the body left. Frame 0 is never
// changed, so a jump at the start is the other way round, and comes just after it.
static void add_jumps(const Search *search, const Frame *frame, const Frame *first) {
    for (size_t i = 0; i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        uint32_t id = bounce->id;
        const BodyState *end = bounce->time == frame->time ? frame_find(frame, id) : NULL;
        const BodyState *start = bounce->time == 0 ? frame_find(first, id) : NULL;
        if (end)
            add_jump(search, bounce->time - search->doubt,
                     (Jump){id, .pose = bounce->pose, .motion = bounce->before},
                     (Jump){id, .pose = end->pose, .motion = end->motion});
        if (start)
            add_jump(search, search->doubt,
                     (Jump){id, .pose = start->pose, .motion = start->motion},
                     (Jump){id, .pose = bounce->pose, .motion = bounce->after});
    }
}

// The nearest jump on each side must be undone last. For one body, no two have the same time.
static int compare_jumps(const void *first, const void *second) {
    const Jump *a = first, *b = second;
    if (a->is_later != b->is_later)
        return a->is_later - b->is_later;
    int order = (a->time > b->time) - (a->time < b->time);
    return a->is_later ? -order : order;
}

bool jumps_find(Jumps *jumps, const Input *input, double opens, double shown, double closes,
                Error *error) {
    jumps->count = 0;
    if (!input->scene.script)
        return true;
    const TpkReader *reader = &input->keyframes;
    double tick = rate_time(input->scene.time.fps, 1);
    Search search = {jumps, shown, INTERPOLATOR_SNAP * tick};
    size_t from = (size_t)scalar_max(ceil(scalar_min(opens, closes) / tick), 1);
    size_t to = (size_t)scalar_max(floor(scalar_max(opens, closes) / tick + INTERPOLATOR_SNAP), 1);
    Frame frame = {0}, first = {0};
    Bytes scratch = {0};
    bool ok = from > 1 || tpk_read_frame(reader, &input->model, 0, &scratch, &first, error);
    for (size_t k = from; ok && k <= to && k < reader->keyframes.count; k++) {
        ok = tpk_read_frame(reader, &input->model, k, &scratch, &frame, error);
        if (ok)
            add_jumps(&search, &frame, &first);
    }
    if (jumps->count)
        qsort(jumps->items, jumps->count, sizeof(Jump), compare_jumps);
    frame_free(&frame);
    frame_free(&first);
    free(scratch.items);
    return ok;
}

void jumps_undo(const Jumps *jumps, Frame *moment) {
    for (size_t i = 0; i < jumps->count; i++) {
        const Jump *jump = &jumps->items[i];
        double since = moment->time - jump->time;
        BodyState *state = (since >= 0) == jump->is_later ? frame_find(moment, jump->id) : NULL;
        if (state)
            state->pose =
                (Pose){vec3_add_scaled(jump->pose.position, jump->motion.velocity, since),
                       quat_turn(jump->pose.orientation, vec3_scale(jump->motion.spin, since))};
    }
}
