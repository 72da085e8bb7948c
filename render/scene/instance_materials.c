// Per-instance shading records and default pattern sizes.
#include "render/scene/instance_materials.h"

#include "core/model/piece.h"

// linear_from_srgb to within 1e-15, in a tenth of the time, since every body may have its own
// colour. x^2.4 is (x y)^3, where y is x^-0.2: a guess within 3%, corrected twice by its residual's
// series.
static Float3 quick_linear_from_srgb(Vec3 srgb) {
    typedef double Channels __attribute__((vector_size(4 * sizeof(double))));
    Channels value = {srgb.x, srgb.y, srgb.z}, x = (value + 0.055) / 1.055,
             y = 0.85 + 0.2 / (x + 0.17);
    for (int step = 0; step < 2; step++) {
        Channels r = 1 - x * y * (y * y) * (y * y);
        y += y * r * (1. / 5 + r * (3. / 25 + r * (11. / 125)));
    }
    Channels power = x * y * (x * y) * (x * y);
    float linear[3];
    for (int k = 0; k < 3; k++)
        linear[k] = (float)(value[k] <= 0.04045 ? value[k] / 12.92 : power[k]);
    return (Float3){linear[0], linear[1], linear[2]};
}

// Neighbouring bodies often share a colour.
typedef struct {
    Vec3 srgb;
    Float3 linear;
} ColorCache;

static Float3 cached_linear_color(ColorCache *cache, Vec3 srgb) {
    srgb = vec3_min(vec3_max(srgb, vec3_splat(0)), vec3_splat(1));
    if (!vec3_is_zero(vec3_sub(srgb, cache->srgb)))
        *cache = (ColorCache){srgb, quick_linear_from_srgb(srgb)};
    return cache->linear;
}

// The smallest of 1, 2, 5, 10... and their decimal fractions that is at least `min_size`.
static double round_size(double min_size) {
    double size = min_size < 1e-9 ? 1e-18 : 1e-9;
    for (int step = 0; size < min_size; step++)
        size *= step % 3 == 1 ? 2.5 : 2;
    return size;
}

// About how much of a plane the image's height spans, m. A camera that follows something in flight
// is much farther from the ground than from its target.
static double visible_plane_height(const RenderScene *render_scene, const Body *plane) {
    const View *home_view = view_of_setting(&render_scene->home_view);
    double height = pose_body_from_world(
                        body_desc_pose(&render_scene->scene->body_descs.items[plane->desc_index]),
                        home_view->position)
                        .y;
    return 2 * scalar_min(home_view->half_height, 0.375) *
           scalar_max(home_view->distance, home_view->orthographic ? 0 : 1.5 * fabs(height));
}

static double middle_half_extent(Shape shape) {
    Vec3 half = shape.half;
    return scalar_max(scalar_min(half.x, half.y), scalar_min(scalar_max(half.x, half.y), half.z));
}

// Masonry and grass have their real size, unless that is far too fine or coarse for the body, or on
// a plane for the view.
static double natural_size(const RenderScene *render_scene, const Body *body, Shape shape) {
    const double natural = 0.1; // m
    if (shape.kind == SHAPE_PLANE) {
        double view = visible_plane_height(render_scene, body);
        return scalar_min(scalar_max(natural, round_size(view / 500)), round_size(view / 12));
    }
    double least = vec3_min_component(shape.half), middle = middle_half_extent(shape);
    return scalar_min(scalar_max(natural, scalar_max(least / 3, middle / 100)), middle / 1.25);
}

double pattern_size(const RenderScene *render_scene, const Body *body, Shape shape) {
    // Factors of a sphere's or ellipsoid's largest radius, of any other body's largest half extent,
    // and of a plane's round size. With no pattern, the size is that of a plane's maps.
    static const struct {
        double sphere, other, plane;
    } FACTORS[] = {
        [PATTERN_CHECKER] = {2, 0.5, 1},     [PATTERN_STRIPES] = {0.4, 0.25, 1},
        [PATTERN_GRID] = {0.5, 0.5, 1},      [PATTERN_WOOD] = {0.1, 0.04, 0.05},
        [PATTERN_SPECKLE] = {0.4, 0.3, 0.5}, [PATTERN_IMAGE] = {0, 0, 4},
        [PATTERN_NONE] = {0, 0, 4},
    };
    const Material *material = body_material(body, render_scene->scene);
    PatternKind kind = material_pattern_kind(material);
    if (kind != PATTERN_NONE && !isnan(material->pattern->size))
        return material->pattern->size;
    if (pattern_is_solid(kind) && material->detail_size > 0 && !material_has_maps(material))
        return material->detail_size;
    if (pattern_is_solid(kind) && kind != PATTERN_WOOD)
        // Grass on a body is mown, so that it keeps the body's shape.
        return natural_size(render_scene, body, shape) *
               (kind == PATTERN_GRASS && shape.kind != SHAPE_PLANE ? 0.5 : 1);
    if (shape.kind == SHAPE_PLANE)
        return FACTORS[kind].plane * round_size(visible_plane_height(render_scene, body) / 12);
    bool is_ball = shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_ELLIPSOID;
    double size =
        (is_ball ? FACTORS[kind].sphere : FACTORS[kind].other) * vec3_max_component(shape.half);
    // A long plank still shows a dozen rings.
    return kind == PATTERN_WOOD ? scalar_min(size, 0.16 * middle_half_extent(shape)) : size;
}

Vec3 pattern_period(const RenderScene *render_scene, const Body *plane) {
    const Material *material = body_material(plane, render_scene->scene);
    if (material_has_detail(material))
        return vec3_splat(1e18); // it shares no period with the pattern
    PatternKind kind = material_pattern_kind(material);
    if (kind == PATTERN_NONE)
        return vec3_splat(0);
    double size = pattern_size(render_scene, plane, plane->shape);
    if (pattern_is_solid(kind) || kind == PATTERN_SPECKLE)
        return vec3_splat(size * (kind == PATTERN_SPECKLE ? NOISE_PERIOD : SOLID_PERIOD));
    if (kind != PATTERN_IMAGE)
        return vec3_splat(PATTERN_PERIOD * size);
    const MaterialTable *materials = &render_scene->materials;
    const Texture *picture =
        materials->patterns.items[material_table_at(materials, plane->desc_index)->pattern].texture;
    return (Vec3){size, 0, size * picture->height / picture->width};
}

// A model has its own colours, so its tint starts from white.
static void tint_model(Tint tint, InstanceShading *shading) {
    Vec3 color = vec3_add(tint.keep, tint.add);
    shading->color =
        quick_linear_from_srgb(vec3_min(vec3_max(color, vec3_splat(0)), vec3_splat(1)));
    shading->pattern_scale = (float)vec3_max_component(tint.keep);
}

void instance_materials_write(FrameScene *frame_scene, const BodyState *states, size_t first,
                              size_t count) {
    const RenderScene *render_scene = frame_scene->render_scene;
    ColorCache colors[64] = {0}; // by material
    for (size_t i = 0; i < count; i++) {
        const BodyState *state = &states[i];
        const Body *body = &render_scene->model->bodies.items[state->id];
        const Material *material = body_material(body, render_scene->scene);
        const ExtraInstance *extra = extras_find(&render_scene->extras, state->id);
        // A pattern keeps its size however a skin or a joint's link is stretched.
        Shape shape = extra && extra->kind != EXTRA_INSTANCE_PART
                          ? body->shape
                          : instance_shape(frame_scene, state);
        if (extra && extra->kind == EXTRA_INSTANCE_SURFACE) // it has no size at rest
            shape.half = vec3_splat(render_scene->home_view.half_height *
                                    render_scene->home_view.distance / 2);
        const Piece *piece = model_piece(render_scene->model, state->id);
        Shape patterned = piece ? piece_whole_shape(render_scene->model, piece) : shape;
        uint32_t material_index = render_scene->materials.by_desc.items[body->desc_index];
        double size =
            material_is_textured(material) ? pattern_size(render_scene, body, patterned) : 0;
        frame_scene->shadings.items[first + i] = (InstanceShading){
            .color = cached_linear_color(&colors[material_index % COUNT_OF(colors)],
                                         body_state_color(state, body)),
            .pattern_scale = size > 1e-20 ? (float)(1 / size) : 0,
            .material = (int32_t)material_index,
            .kind = (int32_t)(render_scene->extras.kinds.count
                                  ? render_scene->extras.kinds.items[state->id]
                                  : shape.kind),
            .id = extra ? extra->owner : state->id,
        };
        const MeshMaterials *layer = layer_table_at(&render_scene->extras.layers, body->desc_index);
        if (layer && layer->layer != LAYER_RECOLORED)
            tint_model(state->tint, &frame_scene->shadings.items[first + i]);
    }
}
