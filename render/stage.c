#include "render/stage.h"

#include "render/lighting.h"

// A leaf costs a box test, so it pays to put several cheap spheres in one.
enum { SPHERES_PER_LEAF = 4, BOXES_PER_LEAF = 1 };

// A checker's second colour, as a share of the first, if the scene gives none.
#define SPHERE_CHECKER_SHADE 0.72
#define FLAT_CHECKER_SHADE 0.93

static StageSettings camera_settings(const RenderSettings *render, const View *view) {
    int grid = 1;
    while (grid * grid < render->samples)
        grid++;
    double pixel = 2 * view->half_height / render->height;
    return (StageSettings){
        .width = render->width,
        .height = render->height,
        .grid = grid,
        .depth = render->depth,
        .transparent = render->background == BACKGROUND_TRANSPARENT,
        .forward = float3_from(view->forward),
        .right = float3_from(vec3_scale(view->right, pixel)),
        .down = float3_from(vec3_scale(view->up, -pixel)),
        .sample_angle = (float)(pixel / grid),
    };
}

// Neighbouring bodies often share a colour, and converting one takes three powers.
typedef struct {
    Vec3 srgb;
    Float3 linear;
} ColorCache;

static Float3 convert(ColorCache *cache, Vec3 srgb) {
    srgb = vec3_min(vec3_max(srgb, vec3_all(0)), vec3_all(1));
    if (!vec3_is_zero(vec3_sub(srgb, cache->srgb)))
        *cache = (ColorCache){srgb, float3_from(linear_from_srgb(srgb))};
    return cache->linear;
}

// Eight patches on a sphere, and on a plane a round size that suits the view.
static double square_size(const Pattern *pattern, Shape shape, const View *view) {
    if (!isnan(pattern->size))
        return pattern->size;
    if (shape.kind != SHAPE_PLANE)
        return (shape.kind == SHAPE_SPHERE ? 2 : 0.5) * vec3_greatest(shape.half);
    double size = 1e-9;
    for (int step = 0; size < view->distance / 16; step++)
        size *= step % 3 == 1 ? 2.5 : 2; // 1, 2, 5, 10...
    return size;
}

// Any point of a plane will do as its centre, and one near the camera keeps the most precision.
// Moving by whole pairs of squares leaves the checker where it is.
static Vec3 centre_near_camera(Pose plane, double square) {
    Vec3 camera = pose_body_from_world(plane, vec3_all(0));
    if (square > 0) {
        camera.x = 2 * square * floor(camera.x / (2 * square) + 0.5);
        camera.z = 2 * square * floor(camera.z / (2 * square) + 0.5);
    }
    return pose_world_from_body(plane, (Vec3){camera.x, 0, camera.z});
}

typedef struct {
    const Scene *scene;
    const View *view;
    ColorCache colors[64]; // by the body's material
    ColorCache pattern_color;
} Dresser;

// The pose is relative to the camera.
static Surface make_surface(Dresser *dresser, const Body *body, const BodyState *state, Pose pose) {
    const Material *material = body_material(body, dresser->scene);
    const Pattern *pattern = material->pattern;
    Shape shape = state_shape(state, body);
    double square = pattern ? square_size(pattern, shape, dresser->view) : 0;
    Vec3 color = state_color(state, body);
    Mat3 axes = quat_to_mat3(pose.orientation);
    size_t slot = (uintptr_t)material / sizeof *material % COUNT_OF(dresser->colors);
    Surface surface = {
        .kind = shape.kind,
        .pose.centre = float3_from(shape.kind == SHAPE_PLANE ? centre_near_camera(pose, square)
                                                             : pose.position),
        .pose.axes = {float3_from(axes.column[0]), float3_from(axes.column[1]),
                      float3_from(axes.column[2])},
        .half = float3_from(shape.half),
        .color = convert(&dresser->colors[slot], color),
        .specular = (float)material->specular,
        .shininess = (float)material->shininess,
        .reflect = (float)material->reflect,
        .bevel = (float)scalar_min(material->bevel, vec3_least(shape.half)),
    };
    if (pattern && square > 0) {
        double shade = shape.kind == SHAPE_SPHERE ? SPHERE_CHECKER_SHADE : FLAT_CHECKER_SHADE;
        Vec3 second = vec3_is_given(pattern->color) ? pattern->color : vec3_scale(color, shade);
        surface.pattern_color = convert(&dresser->pattern_color, second);
        surface.squares_a_metre = (float)(1 / square);
    }
    return surface;
}

static StageSolid solid_of(const Stage *stage, uint32_t body) {
    const Surface *surface = &stage->surfaces.items[body];
    return (StageSolid){surface->pose, surface->half, (int32_t)body};
}

static void add_to_tree(Bvh *tree, uint32_t body, Shape shape, Pose pose) {
    double extent = vec3_length(pose.position) + shape_outer_radius(shape);
    Region bounds = region_widen(shape_bounds(shape, pose), 2 * (double)STAGE_ROUNDING * extent);
    ARRAY_PUSH(tree->items, (BvhItem){aabb_from_region(bounds), body});
}

static void build_trees(Stage *stage) {
    bvh_build(&stage->sphere_tree, SPHERES_PER_LEAF);
    ARRAY_RESIZE(stage->spheres, stage->sphere_tree.items.count);
    for (size_t i = 0; i < stage->spheres.count; i++) {
        StageSolid solid = solid_of(stage, stage->sphere_tree.items.items[i].id);
        stage->spheres.items[i] = (StageSphere){solid.pose.centre, solid.half.x, solid.body};
    }
    bvh_build(&stage->box_tree, BOXES_PER_LEAF);
    ARRAY_RESIZE(stage->boxes, stage->box_tree.items.count);
    for (size_t i = 0; i < stage->boxes.count; i++)
        stage->boxes.items[i] = solid_of(stage, stage->box_tree.items.items[i].id);
}

void stage_set(Stage *stage, const Scene *scene, const View *view, const Cast *cast,
               const Frame *frame) {
    stage->settings = camera_settings(&scene->render, view);
    lighting_set(stage, scene, view);
    stage->sphere_tree.items.count = stage->box_tree.items.count = stage->planes.count = 0;
    ARRAY_RESIZE(stage->surfaces, frame->states.count);
    Dresser dresser = {.scene = scene, .view = view};
    for (uint32_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &cast->bodies.items[state->id];
        Shape shape = state_shape(state, body);
        Pose pose = {vec3_sub(state->pose.position, view->position), state->pose.orientation};
        stage->surfaces.items[i] = make_surface(&dresser, body, state, pose);
        if (shape.kind == SHAPE_PLANE)
            ARRAY_PUSH(stage->planes, solid_of(stage, i));
        else
            add_to_tree(shape.kind == SHAPE_SPHERE ? &stage->sphere_tree : &stage->box_tree, i,
                        shape, pose);
    }
    build_trees(stage);
}

void stage_free(Stage *stage) {
    free(stage->lights.items);
    free(stage->surfaces.items);
    free(stage->spheres.items);
    free(stage->boxes.items);
    free(stage->planes.items);
    bvh_free(&stage->sphere_tree);
    bvh_free(&stage->box_tree);
    *stage = (Stage){0};
}
