#include "render/scene/dirty_regions.h"

// Rays are moved clear of each glass surface that they cross, so they may stray from their bundle
// by this share of the coordinates.
#define STRAYING (100 * STAGE_ROUNDING)

// All that the kernels can learn of a body, without the numbers that only say where it is stored.
typedef struct {
    Surface surface;
    Placing placing;
    uint64_t stamp; // of its carving
} Likeness;

struct Snapshot {
    uint8_t likeness[sizeof(Likeness)];
    Aabb box;
    bool was_there, is_there;
};

static Likeness likeness_of(const FrameScene *stage, uint32_t handle) {
    Placing placing = stage->placings.items[handle / 2];
    Likeness likeness = {stage->surfaces.items[placing.body], placing};
    likeness.surface.handle &= HANDLE_SLICED;
    likeness.placing.body = 0;
    if (likeness.surface.kind >= KIND_FIRST_CARVED)
        likeness.stamp = stage_carving(stage, likeness.surface.kind)->stamp;
    return likeness;
}

static void describe_setting(const FrameScene *stage, Bytes *setting) {
    const bool facts[] = {stage->orthographic,    stage->has_aperture,   stage->anything_moves,
                          stage->has_thin_bodies, stage->glass.is_empty, stage->haze.planes_only};
    setting->count = 0;
    bytes_append(setting, facts, sizeof facts);
    bytes_append(setting, &stage->haze, offsetof(Haze, planes_only));
    bytes_append(setting, &stage->cut, offsetof(StagedCut, is_made));
    bytes_append(setting, stage->lenses.items, (size_t)stage->lens_count * sizeof(Lens));
    for (size_t i = 0; i < stage->lamps.count; i++)
        bytes_append(setting, &stage->lamps.items[i], offsetof(Lamp, passes_planes) + sizeof(bool));
    const Troupe *troupes[] = {&stage->solid, &stage->glass};
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < troupes[k]->planes.count; i++) {
            Likeness plane = likeness_of(stage, troupes[k]->planes.items[i]);
            bytes_append(setting, &plane, sizeof plane);
        }
    }
}

static bool setting_holds(DirtyRegions *changes, const FrameScene *stage) {
    Bytes last = changes->setting;
    changes->setting = changes->last_setting;
    changes->last_setting = last;
    describe_setting(stage, &changes->setting);
    return last.count == changes->setting.count &&
           memcmp(last.items, changes->setting.items, last.count) == 0;
}

static void add_place(DirtyRegions *changes, Aabb box) {
    ARRAY_PUSH(changes->places.items, (BvhItem){box});
}

// A prop has one of its own here.
static uint32_t id_in_model(const FrameScene *stage, uint32_t handle) {
    int32_t body = stage->placings.items[handle / 2].body;
    return stage->render_scene->props.items.count ? stage->posing.frame.states.items[body].id
                                                  : stage->surfaces.items[body].id;
}

static void compare_bodies(DirtyRegions *changes, const FrameScene *stage, const Bvh *tree) {
    for (const BvhItem *item = tree->items.items; item < tree->items.items + tree->items.count;
         item++) {
        Likeness likeness = likeness_of(stage, item->id);
        Snapshot *last = &changes->bodies.items[id_in_model(stage, item->id)];
        Snapshot now = {.box = item->box, .is_there = true};
        memcpy(now.likeness, &likeness, sizeof likeness);
        // A likeness holds only the first slice of a bent path.
        if (!last->was_there || item->id & HANDLE_SLICED ||
            memcmp(now.likeness, last->likeness, sizeof now.likeness) != 0) {
            add_place(changes, now.box);
            if (last->was_there)
                add_place(changes, last->box);
        }
        *last = now;
    }
}

void changes_find(DirtyRegions *changes, const FrameScene *stage) {
    size_t count = stage->render_scene->model->bodies.count;
    bool is_calm = setting_holds(changes, stage) && count <= MAX_FOLLOWED_BODIES;
    changes->calm_frames = is_calm ? changes->calm_frames + 1 : 0;
    if (!is_calm)
        return;
    ARRAY_EXTEND(changes->bodies, count);
    changes->places.items.count = 0;
    for (size_t kind = 0; kind < COUNT_OF(stage->solid.trees); kind++) {
        compare_bodies(changes, stage, &stage->solid.trees[kind].binary);
        compare_bodies(changes, stage, &stage->glass.trees[kind].binary);
    }
    for (Snapshot *body = changes->bodies.items; body < changes->bodies.items + count; body++) {
        if (body->was_there && !body->is_there)
            add_place(changes, body->box);
        body->was_there = body->is_there;
        body->is_there = false;
    }
    bvh_build(&changes->places, 1);
}

// Narrows a span of distances t to those with rate * t <= room.
static void narrow(double rate, double room, double *enter, double *leave) {
    if (rate > 0)
        *leave = scalar_min(*leave, room / rate);
    else if (rate < 0)
        *enter = scalar_max(*enter, room / rate);
    else if (room < 0)
        *leave = -1;
}

// At each distance, the bundle's rays end within a box that grows steadily. `slack` is in metres.
static bool bundle_meets(const Bundle *bundle, const Aabb *box, double slack) {
    double enter = 0, leave = bundle->reach + slack;
    for (int axis = 0; axis < 3; axis++) {
        narrow(bundle->directions.min[axis] - STRAYING,
               slack + box->max[axis] - bundle->origins.min[axis], &enter, &leave);
        narrow(-bundle->directions.max[axis] - STRAYING,
               slack + bundle->origins.max[axis] - box->min[axis], &enter, &leave);
    }
    return enter <= leave;
}

static bool meets_any(const Bundle *bundle, const Bvh *places, const BvhNode *node, double slack) {
    if (!bundle_meets(bundle, &node->box, slack))
        return false;
    return node->count || meets_any(bundle, places, &places->nodes.items[node->first], slack) ||
           meets_any(bundle, places, &places->nodes.items[node->first + 1], slack);
}

static double slack_for(const Bundle *bundle) {
    float most = 0;
    for (int axis = 0; axis < 3; axis++)
        most = fmaxf(most, fmaxf(-bundle->origins.min[axis], bundle->origins.max[axis]));
    return STRAYING * most;
}

bool changes_cross(const DirtyRegions *changes, const Sightlines *sightlines) {
    if (changes->calm_frames < 2)
        return true;
    const Bvh *places = &changes->places;
    for (const Bundle *bundle = sightlines->bundles; bundle < sightlines->bundles + BUNDLES;
         bundle++)
        if (places->items.count && bundle->reach >= 0 &&
            meets_any(bundle, places, places->nodes.items, slack_for(bundle)))
            return true;
    return false;
}

void changes_free(DirtyRegions *changes) {
    free(changes->setting.items);
    free(changes->last_setting.items);
    free(changes->bodies.items);
    bvh_free(&changes->places);
    *changes = (DirtyRegions){0};
}
