#include "render/scene/instance_materials.h"

#include "render/scene/color.h"
#include "render/scene/instance_transforms.h"

#include <stdatomic.h>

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

// The least of 1, 2, 5, 10... and their fractions that is at least so large.
static double round_size(double least) {
    double size = least < 1e-9 ? 1e-18 : 1e-9;
    for (int step = 0; size < least; step++)
        size *= step % 3 == 1 ? 2.5 : 2;
    return size;
}

// About how much of a plane the picture's height spans, m. A camera that follows something in
// flight is much farther from the ground than from what it looks at.
static double plane_in_view(const RenderScene *render_scene, const Body *plane) {
    const View *home = &render_scene->home;
    double height =
        pose_body_from_world(entry_pose(&render_scene->scene->entries.items[plane->entry]),
                             home->position)
            .y;
    return 2 * scalar_min(home->half_height, 0.375) *
           scalar_max(home->distance, home->orthographic ? 0 : 1.5 * fabs(height));
}

// Left out, it suits the body, or on a plane the view. It is 0 for a picture that covers each face
// once.
static double pattern_size(const RenderScene *render_scene, const Body *body,
                           const Pattern *pattern, Shape shape) {
    // Shares of a sphere's radius, of any other body's longest half side, and of a plane's round
    // size.
    static const double shares[][SHAPE_PLANE + 1] = {
        [PATTERN_CHECKER] = {2, 0.5, 1},     [PATTERN_STRIPES] = {0.4, 0.25, 1},
        [PATTERN_GRID] = {0.5, 0.5, 1},      [PATTERN_WOOD] = {0.12, 0.04, 0.05},
        [PATTERN_SPECKLE] = {0.4, 0.3, 0.5}, [PATTERN_IMAGE] = {0, 0, 4},
    };
    double scale = shape.kind == SHAPE_PLANE ? round_size(plane_in_view(render_scene, body) / 12)
                                             : vec3_greatest(shape.half);
    ShapeKind like = shape.kind > SHAPE_PLANE ? SHAPE_BOX : shape.kind;
    return number_or(pattern->size, shares[pattern_kind(pattern)][like] * scale);
}

Vec3 pattern_period(const RenderScene *render_scene, const Body *plane) {
    const Pattern *pattern = material_pattern(body_material(plane, render_scene->scene));
    if (!pattern)
        return vec3_all(0);
    double size = pattern_size(render_scene, plane, pattern, plane->shape);
    PatternKind kind = pattern_kind(pattern);
    if (kind == PATTERN_WOOD || kind == PATTERN_SPECKLE)
        return vec3_all(NOISE_PERIOD * size * (kind == PATTERN_WOOD ? WOOD_STRETCH : 1));
    if (kind != PATTERN_IMAGE)
        return vec3_all(PATTERN_PERIOD * size);
    const Finishes *finishes = &render_scene->finishes;
    size_t texture =
        finishes->patterns.items[finish_of_entry(finishes, plane->entry)->pattern].texture;
    const Picture *picture = finishes->textures.items[texture].levels;
    return (Vec3){size, 0, size * picture->height / picture->width};
}

// A sundry counts as the box round it. Planes get none: light from them is found by bouncing alone.
static double glow_power(const Surface *surface, Shape shape, double emission) {
    Vec3 half = shape.half;
    double area = shape.kind == SHAPE_SPHERE
                      ? 4 * PI * half.x * half.x
                      : 8 * (half.x * half.y + half.y * half.z + half.z * half.x);
    return emission * area * vec3_dot(vec3_from(surface->color), vec3_all(1));
}

static void note_glows(FrameScene *stage, const Frame *frame) {
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &stage->render_scene->model->bodies.items[state->id];
        double power = glow_power(&stage->surfaces.items[i], staged_shape(stage, state),
                                  body_material(body, stage->render_scene->scene)->emission);
        if (power == 0)
            continue;
        ARRAY_EXTEND(stage->glowing.chances, frame->states.count);
        stage->glowing.chances.items[i] = (float)scalar_clamp(power, 1e-30, 1e30);
        stage->glowing_count++;
    }
}

typedef struct {
    FrameScene *stage;
    const Frame *frame;
    atomic_bool any_glows;
} Dresser;

static void dress_some(void *context, Piece bodies) {
    Dresser *dresser = context;
    const RenderScene *render_scene = dresser->stage->render_scene;
    ColorCache colors[64] = {0}; // by finish
    bool any_glows = false;
    for (size_t i = bodies.first; i < bodies.end; i++) {
        const BodyState *state = &dresser->frame->states.items[i];
        const Body *body = &render_scene->model->bodies.items[state->id];
        const Material *material = body_material(body, render_scene->scene);
        const Prop *prop = props_find(&render_scene->props, state->id);
        // A pattern keeps its size however a skin or a cord is stretched.
        Shape shape =
            prop && prop->kind != PROP_PART ? body->shape : staged_shape(dresser->stage, state);
        uint32_t finish = render_scene->finishes.of_entry.items[body->entry];
        const Pattern *pattern = material_pattern(material);
        double size = pattern ? pattern_size(render_scene, body, pattern, shape) : 0;
        dresser->stage->surfaces.items[i] = (Surface){
            .color = convert(&colors[finish % COUNT_OF(colors)], state_color(state, body)),
            .pattern_scale = size > 1e-20 ? (float)(1 / size) : 0,
            .finish = (int32_t)finish,
            .kind = (int32_t)(render_scene->props.kinds.count
                                  ? render_scene->props.kinds.items[state->id]
                                  : shape.kind),
            .id = prop ? prop->owner : state->id,
        };
        any_glows |= material->emission > 0;
    }
    if (any_glows)
        dresser->any_glows = true;
}

void stage_dress(FrameScene *stage, const Frame *frame, Pool *pool) {
    RECORDS_RESIZE(stage->surfaces, frame->states.count + 1);
    Dresser dresser = {stage, frame};
    pool_run_pieces(pool, frame->states.count, STAGE_BODIES_PER_TASK, dress_some, &dresser);
    stage->glowing.chances.count = 0;
    stage->glowing_count = 0;
    if (dresser.any_glows && stage->render_scene->plan.mode == MODE_PATH)
        note_glows(stage, frame);
    lots_deal(&stage->glowing);
}
