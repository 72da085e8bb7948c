#include "render/scene/frame_scene.h"

#include "render/accel/screen_grid_build.h"
#include "render/scene/instance_materials.h"
#include "render/scene/instance_transforms.h"
#include "render/scene/motion_blur.h"

// A leaf costs a box test, so it pays to put several cheap spheres in one.
static const unsigned ITEMS_A_LEAF[] = {
    [SHAPE_SPHERE] = 4, [SHAPE_BOX] = 1, [TREE_OF_SUNDRIES] = 1};

// Glass bodies that can lie flat are drawn smaller by this share of their thickness. The film of
// air that it leaves under a resting one keeps its face from flickering with the floor's.
#define GLASS_SHRINK 0.004

// What frame_scene_build works from.
typedef struct {
    FrameScene *stage;
    const Frame *frame;
    const View *view;
    Pool *pool;
    uint8_t *courses; // a Course for each body
    size_t placed;    // placings so far
    // Of the tree in hand.
    BvhItem *items;
    Indices first_placings; // for each task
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
    return &setter->stage->render_scene->model->bodies.items[setter->frame->states.items[index].id];
}

static bool is_glass(const Setter *setter, uint32_t index) {
    const FrameScene *stage = setter->stage;
    return stage->render_scene->finishes.table.items[stage->surfaces.items[index].finish]
               .transmission > 0;
}

static size_t slices_of(const Setter *setter, uint32_t index) {
    return setter->courses[index] == COURSE_BENT ? setter->stage->views.count - 1 : 1;
}

// A mesh can only be scaled, and a sheet must stay where it is.
static Vec3 glass_half(const Setter *setter, uint32_t index, Vec3 half) {
    int32_t kind = setter->stage->surfaces.items[index].kind;
    if (kind == SHAPE_BOX || kind == SHAPE_CYLINDER)
        return vec3_sub(half, vec3_all(GLASS_SHRINK * vec3_least(half)));
    bool is_solid = kind >= KIND_FIRST_CARVED && stage_carving(setter->stage, kind)->closed;
    return is_solid ? vec3_scale(half, 1 - GLASS_SHRINK * vec3_least(half) / vec3_greatest(half))
                    : half;
}

// A link's twist means nothing, and may jump.
static void stretch_link(const FrameScene *stage, uint32_t id, size_t from, size_t to,
                         Stride *stride) {
    Vec3 sum = vec3_add(quat_rotate(pose_at_moment(stage, id, from).orientation, vec3_axis(1)),
                        quat_rotate(pose_at_moment(stage, id, to).orientation, vec3_axis(1)));
    stride->start.orientation = link_orientation(sum);
    stride->shape.half = vec3_max(half_at_moment(stage, id, from), half_at_moment(stage, id, to));
}

static Stride stride_of(const Setter *setter, uint32_t index, size_t slice) {
    const FrameScene *stage = setter->stage;
    const BodyState *state = &setter->frame->states.items[index];
    const Body *body = body_at(setter, index);
    Stride stride = {staged_shape(stage, state), state->pose, vec3_all(0)};
    if (stride.shape.kind == SHAPE_PLANE)
        stride.start.position = centre_near_camera(
            state->pose, pattern_period(stage->render_scene, body), setter->view->position);
    if (stride.shape.kind != SHAPE_SPHERE && is_glass(setter, index))
        stride.shape.half = glass_half(setter, index, stride.shape.half);
    if (stride.shape.shape_data)
        stride.shape = (Shape){SHAPE_BOX, stride.shape.half};
    Course course = setter->courses[index];
    if (course != COURSE_STILL) {
        size_t end = course == COURSE_BENT ? slice + 1 : stage->views.count - 1;
        Pose from = pose_at_moment(stage, state->id, slice);
        Pose to = pose_at_moment(stage, state->id, end);
        if (pose_is_absent(from) || pose_is_absent(to)) {
            stride.shape.half = vec3_all(0);
        } else {
            stride.start = (Pose){from.position, quat_blend(from.orientation, to.orientation, 0.5)};
            stride.drift = vec3_sub(to.position, from.position);
            if (is_link(stage, state->id))
                stretch_link(stage, state->id, slice, end, &stride);
        }
    }
    stride.start.position = vec3_sub(stride.start.position, setter->view->position);
    return stride;
}

static Aabb swept_bounds(const Setter *setter, uint32_t index) {
    Aabb3d swept = AABB3D_EMPTY;
    for (size_t slice = 0; slice < slices_of(setter, index); slice++) {
        Stride stride = stride_of(setter, index, slice);
        Aabb3d start = shape_bounds(stride.shape, stride.start);
        Aabb3d end = {vec3_add(start.min, stride.drift), vec3_add(start.max, stride.drift)};
        swept = aabb3d_union(swept, aabb3d_union(start, end));
    }
    double extent = vec3_length(vec3_max(vec3_abs(swept.min), vec3_abs(swept.max)));
    return aabb_from_aabb3d(aabb3d_expand(swept, 2 * (double)STAGE_ROUNDING * extent));
}

// A body's id is mostly its index, and a wrong guess is harmless.
static void prefetch_body(const Setter *setter, uint32_t index) {
    const BodyState *state = &setter->frame->states.items[index];
    prefetch_range(state, &state->radius + 1);
    prefetch(&setter->stage->render_scene->model->bodies.items[index].shape);
    prefetch(&setter->stage->surfaces.items[index]);
}

// Fills placings from `next`, and moves that on. Returns the body's handle.
static uint32_t place(const Setter *setter, uint32_t index, size_t *next) {
    Surface *surface = &setter->stage->surfaces.items[index];
    Course course = setter->courses[index];
    surface->handle = (int32_t)(2 * *next) + (course == COURSE_BENT ? HANDLE_SLICED : 0);
    double share = course == COURSE_STRAIGHT ? 1.0 / setter->stage->render_scene->slices : 1;
    for (size_t slice = 0; slice < slices_of(setter, index); slice++) {
        Stride stride = stride_of(setter, index, slice);
        Mat3 axes = quat_to_mat3(stride.start.orientation);
        Float3 half = float3_from(stride.shape.half);
        setter->stage->placings.items[(*next)++] = (Placing){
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

static void find_courses(void *context, Piece bodies) {
    const Setter *setter = context;
    for (size_t i = bodies.first; i < bodies.end; i++)
        setter->courses[i] =
            (uint8_t)course_of_body(setter->stage, setter->view, &setter->frame->states.items[i]);
}

// Lists each body where it belongs, by its index. Returns how many placings they need.
static size_t join_troupes(const Setter *setter) {
    FrameScene *stage = setter->stage;
    size_t placings = 0;
    for (uint32_t i = 0; i < setter->frame->states.count; i++) {
        stage->anything_moves |= setter->courses[i] != COURSE_STILL;
        placings += slices_of(setter, i);
        Troupe *troupe = is_glass(setter, i) ? &stage->glass : &stage->solid;
        troupe->is_empty = false;
        int32_t kind = stage->surfaces.items[i].kind;
        if (kind == SHAPE_PLANE)
            ARRAY_PUSH(troupe->planes, i);
        else
            ARRAY_PUSH(troupe->trees[tree_of(kind)].binary.items, (BvhItem){.id = i});
    }
    return placings;
}

static void bound_items(void *context, Piece items) {
    const Setter *setter = context;
    for (size_t i = items.first; i < items.end; i++)
        setter->items[i].box = swept_bounds(setter, setter->items[i].id);
}

static void place_items(void *context, Piece items) {
    enum { AHEAD = 16 }; // the leaves' order hops about among the bodies
    const Setter *setter = context;
    size_t next = setter->first_placings.items[items.index];
    for (size_t i = items.first; i < items.end; i++) {
        if (i + AHEAD < items.end)
            prefetch_body(setter, setter->items[i + AHEAD].id);
        setter->items[i].id = place(setter, setter->items[i].id, &next);
    }
}

// Placings follow the order of the leaves, so that neighbours in space are neighbours in memory.
static void grow_tree(Setter *setter, Tree *tree, unsigned leaf_items) {
    size_t count = tree->binary.items.count;
    setter->items = tree->binary.items.items;
    pool_run_pieces(setter->pool, count, STAGE_BODIES_PER_TASK, bound_items, setter);
    bvh_build_on(setter->pool, &tree->binary, leaf_items);
    setter->first_placings.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % STAGE_BODIES_PER_TASK == 0)
            ARRAY_PUSH(setter->first_placings, (uint32_t)setter->placed);
        setter->placed += slices_of(setter, setter->items[i].id);
    }
    pool_run_pieces(setter->pool, count, STAGE_BODIES_PER_TASK, place_items, setter);
    if (setter->stage->render_scene->plan.mode == MODE_PATH)
        wide_tree_build(&tree->wide, &tree->binary, setter->pool);
}

static void arrange(Setter *setter, Troupe *troupe) {
    for (size_t i = 0; i < troupe->planes.count; i++)
        troupe->planes.items[i] = place(setter, troupe->planes.items[i], &setter->placed);
    for (size_t kind = 0; kind < COUNT_OF(troupe->trees); kind++)
        grow_tree(setter, &troupe->trees[kind], ITEMS_A_LEAF[kind]);
}

static void clear(Troupe *troupe) {
    troupe->is_empty = true;
    troupe->planes.count = 0;
    for (size_t kind = 0; kind < COUNT_OF(troupe->trees); kind++)
        troupe->trees[kind].binary.items.count = 0;
}

void frame_scene_build(FrameScene *stage, const RenderScene *render_scene, const View *view,
                       const Frame *frame, Pool *pool) {
    stage->render_scene = render_scene;
    stage_set_lenses(stage, view);
    lamps_set(&stage->lamps, render_scene->scene, &render_scene->home, view->position);
    lamps_add_map_suns(&stage->lamps, &render_scene->heavens);
    lamps_light_room(&stage->lamps, render_scene, frame, view->position);
    stage->haze =
        haze_for(&render_scene->heavens, render_scene->scene, &render_scene->home, view->position);
    stage->cut = (StagedCut){float3_from(render_scene->cut.normal),
                             (float)-section_height(render_scene->cut, view->position),
                             !vec3_is_zero(render_scene->cut.normal)};
    frame = posing_set(stage, view, frame, pool);
    stage_dress(stage, frame, pool);
    clear(&stage->solid);
    clear(&stage->glass);
    stage->anything_moves = stage->lens_count > 1 || stage->posing.wobbles;
    Setter setter = {stage, frame, view, pool, ARRAY_RESERVE(stage->courses, frame->states.count)};
    pool_run_pieces(pool, frame->states.count, STAGE_BODIES_PER_TASK, find_courses, &setter);
    size_t placings = 1 + join_troupes(&setter);
    RECORDS_RESIZE(stage->placings, placings);
    arrange(&setter, &stage->solid);
    arrange(&setter, &stage->glass);
    free(setter.first_placings.items);
    stage_project(stage, pool);
    stage->views.count = stage->poses.count = 0;
}

static void troupe_free(Troupe *troupe) {
    free(troupe->planes.items);
    for (size_t kind = 0; kind < COUNT_OF(troupe->trees); kind++) {
        bvh_free(&troupe->trees[kind].binary);
        wide_tree_free(&troupe->trees[kind].wide);
    }
}

void frame_scene_free(FrameScene *stage) {
    free(stage->lamps.items);
    free(stage->lenses.room.items);
    free(stage->surfaces.room.items);
    free(stage->placings.room.items);
    stage_free_curtains(stage);
    troupe_free(&stage->solid);
    troupe_free(&stage->glass);
    lots_free(&stage->glowing);
    posing_free(&stage->posing);
    free(stage->courses.items);
    free(stage->views.items);
    free(stage->poses.items);
    *stage = (FrameScene){0};
}
