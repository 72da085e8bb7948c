#include "tools/movie/teleports.h"

#include "core/model/edits.h"
#include "run/interpolator.h"

typedef struct {
    Teleports *teleports;
    double frame_time, tolerance; // s
} TeleportSearch;

// The earlier state holds until `time`, and the later one from then on.
static void add_teleport(const TeleportSearch *search, double time, Teleport earlier,
                         Teleport later) {
    if (pose_equal(earlier.pose, later.pose))
        return;
    bool is_later = time > search->frame_time;
    Teleport teleport = is_later ? earlier : later;
    teleport.is_later = is_later;
    teleport.time = time;
    ARRAY_PUSH(*search->teleports, teleport);
}

// A teleport's bounce is at its keyframe's time, and has the pose that the body left. Frame 0 is
// never changed, so a teleport at the start is the other way round, and comes just after it.
static void add_teleports(const TeleportSearch *search, const Frame *frame, const Frame *first) {
    for (size_t i = 0; i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        uint32_t id = bounce->id;
        const BodyState *end = bounce->time == frame->time ? frame_find(frame, id) : NULL;
        const BodyState *start = bounce->time == 0 ? frame_find(first, id) : NULL;
        if (end)
            add_teleport(search, bounce->time - search->tolerance,
                         (Teleport){id, .pose = bounce->pose, .motion = bounce->before},
                         (Teleport){id, .pose = end->pose, .motion = end->motion});
        if (start)
            add_teleport(search, search->tolerance,
                         (Teleport){id, .pose = start->pose, .motion = start->motion},
                         (Teleport){id, .pose = bounce->pose, .motion = bounce->after});
    }
}

// The nearest teleport on each side must be undone last. For one body, no two have the same time.
static int compare_teleports(const void *first, const void *second) {
    const Teleport *a = first, *b = second;
    if (a->is_later != b->is_later)
        return a->is_later - b->is_later;
    int order = (a->time > b->time) - (a->time < b->time);
    return a->is_later ? -order : order;
}

bool teleports_find(Teleports *teleports, const Run *run, double shutter_open, double frame_time,
                    double shutter_close, Error *error) {
    teleports->count = 0;
    if (!run->desc.scene.script)
        return true;
    const TpkReader *reader = run->tpk;
    double tick = rate_time(run->desc.scene.time.fps, 1);
    TeleportSearch search = {teleports, frame_time, INTERPOLATOR_SNAP * tick};
    size_t from = (size_t)scalar_max(ceil(scalar_min(shutter_open, shutter_close) / tick), 1);
    size_t to = (size_t)scalar_max(
        floor(scalar_max(shutter_open, shutter_close) / tick + INTERPOLATOR_SNAP), 1);
    Frame frame = {0}, first = {0};
    Bytes scratch = {0};
    bool ok = from > 1 || tpk_read_frame(reader, &run->desc.model, 0, &scratch, &first, error);
    for (size_t k = from; ok && k <= to && k < reader->keyframes.count; k++) {
        ok = tpk_read_frame(reader, &run->desc.model, k, &scratch, &frame, error);
        if (ok)
            add_teleports(&search, &frame, &first);
    }
    if (teleports->count)
        qsort(teleports->items, teleports->count, sizeof(Teleport), compare_teleports);
    frame_free(&frame);
    frame_free(&first);
    free(scratch.items);
    return ok;
}

void teleports_undo(const Teleports *teleports, Frame *sample) {
    for (size_t i = 0; i < teleports->count; i++) {
        const Teleport *teleport = &teleports->items[i];
        double since = sample->time - teleport->time;
        BodyState *state =
            (since >= 0) == teleport->is_later ? frame_find(sample, teleport->id) : NULL;
        if (state)
            state->pose =
                (Pose){vec3_add_scaled(teleport->pose.position, teleport->motion.velocity, since),
                       quat_integrate(teleport->pose.orientation,
                                      vec3_scale(teleport->motion.spin, since))};
    }
}
