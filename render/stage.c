#include "render/stage.h"

#include "render/dress.h"
#include "render/shutter.h"

// A leaf costs a box test, so it pays to put several cheap spheres in one.
static const unsigned ITEMS_A_LEAF[] = {[SHAPE_SPHERE] = 4, [SHAPE_BOX] = 1};

// Glass boxes are drawn smaller by this share of their thickness. The film of air that it leaves
// under a resting one keeps its face from flickering with the floor's.
#define GLASS_SHRINK 0.004

// What stage_set works from.
typedef struct {
    Stage *stage;
    const Frame *frame;
    Vec3 camera;
    uint8_t *courses; // a Course for each body
    size_t placed;    // placings so far
} Setter;

// Any point of a plane will do as its centre, and one near the camera keeps the most precision.
// Moving by whole periods leaves its pattern where it is.
static Vec3 centre_near_camera(Pose plane, Vec3 period, Vec3 camera) {
    Vec3 near = pose_body_from_world(plane, camera);
    if (period.x > 0) {
        near.x = period.x * floor(near.x / period.x + 0.5);
        near.z = period.z * floor(near.z / period.z + 0.5);
    }
    return pose_world_from_body(plane, (Vec3){near.x, 0, near.z});
}

// A body over the time of one Placing, relative to the camera.
typedef struct {
    Shape shape;
    Pose start;
    Vec3 drift;
} Stride;

static const Body *body_at(const Setter *setter, uint32_t index) {
    return &setter->stage->scenery->cast->bodies.items[setter->frame->states.items[index].id];
}

static bool is_glass(const Setter *setter, uint32_t index) {
    const Stage *stage = setter->stage;
    return stage->scenery->finishes.table.items[stage->surfaces.items[index].finish].transmission >
           0;
}

static size_t slices_of(const Setter *setter, uint32_t index) {
    return setter->courses[index] == COURSE_BENT ? setter->stage->views.count - 1 : 1;
}

static Stride stride_of(const Setter *setter, uint32_t index, size_t slice) {
    const Stage *stage = setter->stage;
    const BodyState *state = &setter->frame->states.items[index];
    const Body *body = body_at(setter, index);
    Stride stride = {state_shape(state, body), state->pose, vec3_all(0)};
    if (stride.shape.kind == SHAPE_PLANE)
        stride.start.position =
            centre_near_camera(state->pose, pattern_period(stage->scenery, body), setter->camera);
    if (stride.shape.kind == SHAPE_BOX && is_glass(setter, index))
        stride.shape.half =
            vec3_sub(stride.shape.half, vec3_all(GLASS_SHRINK * vec3_least(stride.shape.half)));
    Course course = setter->courses[index];
    if (course != COURSE_STILL) {
        Pose from = pose_at_moment(stage, state->id, slice);
        Pose to = pose_at_moment(stage, state->id,
                                 course == COURSE_BENT ? slice + 1 : stage->views.count - 1);
        if (pose_is_absent(from) || pose_is_absent(to)) {
            stride.shape.half = vec3_all(0);
        } else {
            stride.start = (Pose){from.position, quat_blend(from.orientation, to.orientation, 0.5)};
            stride.drift = vec3_sub(to.position, from.position);
        }
    }
    stride.start.position = vec3_sub(stride.start.position, setter->camera);
    return stride;
}

static Aabb swept_bounds(const Setter *setter, uint32_t index) {
    Region swept = REGION_EMPTY;
    for (size_t slice = 0; slice < slices_of(setter, index); slice++) {
        Stride stride = stride_of(setter, index, slice);
        Region start = shape_bounds(stride.shape, stride.start);
        Region end = {vec3_add(start.min, stride.drift), vec3_add(start.max, stride.drift)};
        swept = region_union(swept, region_union(start, end));
    }
    double extent = vec3_length(vec3_max(vec3_abs(swept.min), vec3_abs(swept.max)));
    return aabb_from_region(region_widen(swept, 2 * (double)STAGE_ROUNDING * extent));
}

// Returns the body's handle.
static uint32_t place(Setter *setter, uint32_t index) {
    Surface *surface = &setter->stage->surfaces.items[index];
    Course course = setter->courses[index];
    surface->handle = (int32_t)(2 * setter->placed) + (course == COURSE_BENT ? HANDLE_SLICED : 0);
    double share = course == COURSE_STRAIGHT ? 1.0 / setter->stage->scenery->slices : 1;
    for (size_t slice = 0; slice < slices_of(setter, index); slice++) {
        Stride stride = stride_of(setter, index, slice);
        Mat3 axes = quat_to_mat3(stride.start.orientation);
        Float3 half = float3_from(stride.shape.half);
        setter->stage->placings.items[setter->placed++] = (Placing){
            .centre = float3_from(stride.start.position),
            .drift = float3_from(vec3_scale(stride.drift, share)),
            .body = (int32_t)index,
            .axis_x = float3_from(axes.column[0]),
            .axis_y = float3_from(axes.column[1]),
            .half_x = half.x,
            .half_y = half.y,
            .half_z = half.z,
        };
    }
    return (uint32_t)surface->handle;
}

// Placings follow the order of the leaves, so that neighbours in space are neighbours in memory.
static void arrange(Setter *setter, Troupe *troupe) {
    for (size_t i = 0; i < troupe->planes.count; i++)
        troupe->planes.items[i] = place(setter, troupe->planes.items[i]);
    for (size_t kind = 0; kind < COUNT_OF(troupe->trees); kind++) {
        Tree *tree = &troupe->trees[kind];
        bvh_build(&tree->binary, ITEMS_A_LEAF[kind]);
        for (size_t i = 0; i < tree->binary.items.count; i++)
            tree->binary.items.items[i].id = place(setter, tree->binary.items.items[i].id);
        if (setter->stage->scenery->plan.mode == MODE_PATH)
            wide_tree_build(&tree->wide, &tree->binary);
    }
}

static void clear(Troupe *troupe) {
    troupe->is_empty = true;
    troupe->planes.count = 0;
    for (size_t kind = 0; kind < COUNT_OF(troupe->trees); kind++)
        troupe->trees[kind].binary.items.count = 0;
}

void stage_set(Stage *stage, const Scenery *scenery, const View *view, const Frame *frame) {
    stage->scenery = scenery;
    stage_set_lenses(stage, view);
    lamps_set(&stage->lamps, scenery->scene, &scenery->home, view->position);
    lamps_add_map_suns(&stage->lamps, &scenery->heavens);
    lamps_light_room(&stage->lamps, scenery, frame, view->position);
    stage->haze = haze_for(&scenery->heavens, scenery->scene, &scenery->home, view->position);
    stage_dress(stage, frame);
    clear(&stage->solid);
    clear(&stage->glass);
    stage->anything_moves = stage->lens_count > 1;
    Setter setter = {stage, frame, view->position,
                     ARRAY_RESERVE(stage->courses, frame->states.count), 0};
    size_t placings = 1;
    for (uint32_t i = 0; i < frame->states.count; i++) {
        Surface *surface = &stage->surfaces.items[i];
        setter.courses[i] = (uint8_t)course_of_body(stage, view, &frame->states.items[i]);
        stage->anything_moves |= setter.courses[i] != COURSE_STILL;
        placings += slices_of(&setter, i);
        Troupe *troupe = is_glass(&setter, i) ? &stage->glass : &stage->solid;
        troupe->is_empty = false;
        if (surface->kind == SHAPE_PLANE)
            ARRAY_PUSH(troupe->planes, i);
        else
            ARRAY_PUSH(troupe->trees[surface->kind].binary.items,
                       (BvhItem){swept_bounds(&setter, i), i});
    }
    RECORDS_RESIZE(stage->placings, placings);
    arrange(&setter, &stage->solid);
    arrange(&setter, &stage->glass);
    stage->views.count = stage->poses.count = 0;
}

static void troupe_free(Troupe *troupe) {
    free(troupe->planes.items);
    for (size_t kind = 0; kind < COUNT_OF(troupe->trees); kind++) {
        bvh_free(&troupe->trees[kind].binary);
        wide_tree_free(&troupe->trees[kind].wide);
    }
}

void stage_free(Stage *stage) {
    free(stage->lamps.items);
    free(stage->lenses.room.items);
    free(stage->surfaces.room.items);
    free(stage->placings.room.items);
    troupe_free(&stage->solid);
    troupe_free(&stage->glass);
    lots_free(&stage->glowing);
    free(stage->courses.items);
    free(stage->views.items);
    free(stage->poses.items);
    *stage = (Stage){0};
}
