#include "run/modifiers/type_styles.h"

#include "core/model/display.h"
#include "run/modifiers/style_match.h"
#include "scene/schema/schema_type_style.h"
#include "scene/trajectory.h"

// The bodies that had one description, and that the same styles match.
typedef struct {
    TypeStyle style;
    Vec3 color; // unset if the style gives none
    // What they share.
    const char *type; // their first, if they were imported
    const TypeStyle *own_style;
    uint32_t plain_index;
    ShapeKind shape;
    uint32_t next; // the index of another look that had the same description, or 0
    bool is_used;
} Look;

struct TypeStyler {
    StyleMatcher matcher;
    const Bonds *bonds;
    const Body *old_bodies;
    Model model; // it owns its bodies and their new colours, and borrows the rest
    ARRAY(BodyDesc) descs;
    ARRAY(Look) looks; // by the index of their new description
    bool hides_any;
};

static bool is_wanted(const Display *display) {
    return display && (display->types.count || !isnan(display->radius_scale));
}

static Vec3 color_of(const TypeStyle *style, const Scene *scene) {
    const Material *material = type_style_material(style, scene);
    return material ? vec3_or(style->color, material->color) : style->color;
}

// A material with no colour of its own, such as plastic, keeps the bodies'.
static void restyle_material(TypeStyler *styler, const Look *look, BodyDesc *desc) {
    const TypeStyle *style = &look->style;
    const Material *named = type_style_material(style, &styler->matcher.desc->scene);
    bool has_color = vec3_is_given(look->color);
    if (!named && !has_color && isnan(style->opacity))
        return;
    Arena *arena = &styler->model.names;
    Material *material = arena_new(arena, 1, sizeof *material);
    *material = named ? *named : *desc->choice.material;
    material->color = vec3_or(look->color, desc->choice.material->color);
    material->opacity = number_or(style->opacity, material->opacity);
    BodyDesc *parts = arena_new(arena, desc->parts.count + 1, sizeof *parts);
    for (size_t i = 0; i < desc->parts.count; i++) {
        parts[i] = desc->parts.items[i];
        if (parts[i].choice.material == desc->choice.material)
            parts[i].choice.material = material;
        else if (desc->shape == SHAPE_COMPOUND)
            restyle_material(styler, look, &parts[i]);
    }
    desc->parts.items = parts;
    desc->choice.material = material;
    if (named || has_color)
        desc->mesh_materials.count = 0;
    if (has_color && desc->generator) {
        Generator *generator = arena_new(arena, 1, sizeof *generator);
        *generator = *desc->generator;
        generator->colors.count = 0;
        desc->generator = generator;
    }
}

static BodyDesc restyled_desc(TypeStyler *styler, const Look *look, BodyDesc desc) {
    restyle_material(styler, look, &desc);
    if (look->style.shape == STYLE_SHAPE_UNSET || look->shape == SHAPE_PLANE)
        return desc;
    desc.parts.count = desc.mesh_materials.count = 0;
    desc.shape = SHAPE_TRAITS[desc.shape].has_data ? SHAPE_BOX : desc.shape;
    return desc;
}

// The first look of an old description takes its place, and the others go at the end.
static uint32_t find_look(TypeStyler *styler, const RunDesc *shown, uint32_t id) {
    const Body *plain = &styler->matcher.desc->model.bodies.items[id];
    const TypeStyle *own_style = style_of_name(&styler->matcher, plain);
    uint32_t old_index = styler->old_bodies[id].desc_index, index = old_index;
    while (styler->looks.items[index].is_used) {
        Look *look = &styler->looks.items[index];
        if (look->own_style == own_style && look->plain_index == plain->desc_index &&
            look->shape == plain->shape.kind)
            return index;
        index = look->next = look->next ? look->next : (uint32_t)styler->looks.count;
        ARRAY_EXTEND(styler->looks, (size_t)index + 1);
    }
    const RunDesc *desc = styler->matcher.desc;
    const char *type = trajectory_desc_type(&desc->scene, &desc->model, plain->desc_index);
    for (size_t rank = 0; type && rank < model_types(&desc->model)->count; rank++)
        if (strcmp(type, model_types(&desc->model)->items[rank]) == 0)
            type = model_types(&desc->model)->items[rank]; // so that its address tells it
    TypeStyle style = style_of_body(&styler->matcher, plain, type);
    Look look = {style,
                 color_of(&style, &shown->scene),
                 type,
                 own_style,
                 plain->desc_index,
                 plain->shape.kind,
                 .is_used = true};
    styler->looks.items[index] = look;
    ARRAY_EXTEND(styler->descs, styler->looks.count);
    styler->descs.items[index] =
        restyled_desc(styler, &look, shown->scene.body_descs.items[old_index]);
    return index;
}

// A new shape fills the old one's bounding box, as nearly as it can.
static Shape reshaped(Shape shape, StyleShape wanted) {
    static const ShapeKind kinds[] = {SHAPE_SPHERE, SHAPE_BOX, SHAPE_CYLINDER, SHAPE_CAPSULE,
                                      SHAPE_ELLIPSOID};
    Shape result = {kinds[wanted], shape.half};
    if (wanted == STYLE_SPHERE)
        result.half = vec3_splat(vec3_max_component(shape.half));
    if (wanted == STYLE_CYLINDER || wanted == STYLE_CAPSULE)
        result.half.x = result.half.z = scalar_max(shape.half.x, shape.half.z);
    if (wanted == STYLE_CAPSULE && result.half.x >= result.half.y)
        result.half.x = result.half.z = result.half.y / 2;
    return result;
}

static Shape restyled_shape(Shape shape, const TypeStyle *style) {
    StyleShape wanted = style->shape;
    if (vec3_is_given(style->size)) {
        shape.half = vec3_scale(style->size, 0.5);
        bool is_even = shape.half.x == shape.half.y && shape.half.x == shape.half.z;
        if (wanted == STYLE_SHAPE_UNSET && shape.kind != SHAPE_BOX)
            wanted = shape.kind == SHAPE_SPHERE && is_even ? STYLE_SPHERE
                     : shape.kind == SHAPE_CYLINDER        ? STYLE_CYLINDER
                     : shape.kind == SHAPE_CAPSULE         ? STYLE_CAPSULE
                     : shape.shape_data                    ? STYLE_BOX
                                                           : STYLE_ELLIPSOID;
    }
    shape = wanted == STYLE_SHAPE_UNSET ? shape : reshaped(shape, wanted);
    if (!isnan(style->radius))
        shape.half = vec3_scale(shape.half, style->radius / vec3_max_component(shape.half));
    shape.half = vec3_scale(shape.half, number_or(style->scale, 1));
    return shape;
}

static bool restyle_body(TypeStyler *styler, const RunDesc *shown, uint32_t id, Error *error) {
    Body *body = &styler->model.bodies.items[id];
    body->desc_index = find_look(styler, shown, id);
    const Look *look = &styler->looks.items[body->desc_index];
    body->color = vec3_is_given(look->color) ? NULL : body->color;
    bool is_rigid_solid = body->shape.kind != SHAPE_PLANE && !body->soft;
    double radius_scale = number_or(shown->scene.display->radius_scale, 1);
    if (body->shape.kind == SHAPE_SPHERE && is_rigid_solid && !body->fixed)
        body->shape.half = vec3_scale(body->shape.half, radius_scale);
    if (!type_style_has_geometry(&look->style))
        return true;
    bool was_sphere = body->shape.kind == SHAPE_SPHERE;
    body->shape = restyled_shape(body->shape, &look->style);
    // A ball among sticks is made smaller in each frame, and so must be what takes its place.
    BodyState ball = {id, .radius = styler->old_bodies[id].shape.half.x};
    if (styler->bonds && was_sphere && body->shape.kind != SHAPE_SPHERE &&
        !type_style_has_size(&look->style)) {
        double radius = ball.radius;
        bonds_shrink_spheres(styler->bonds, &(Frame){.states = {&ball, 1}});
        body->shape.half = vec3_scale(body->shape.half, ball.radius / radius);
    }
    return is_rigid_solid ||
           FAIL(error, "%s: display.types.%s: \"%s\" is %s, so it cannot take a shape or a size",
                shown->name, look->style.name, body->name, body->soft ? "soft" : "a plane");
}

// A body may later take a type that none has at first.
static bool shows_any(const TypeStyler *styler) {
    const Model *model = &styler->matcher.desc->model;
    bool is_shown = !model->bodies.count;
    for (size_t i = 0; i < styler->looks.count; i++)
        is_shown |=
            styler->looks.items[i].is_used && styler->looks.items[i].style.hidden != SWITCH_ON;
    for (size_t rank = 0; !is_shown && rank < model_types(model)->count; rank++)
        is_shown = style_of_body(&styler->matcher, &model->bodies.items[model->bodies.count - 1],
                                 model_types(model)->items[rank])
                       .hidden != SWITCH_ON;
    return is_shown;
}

bool type_styles_open(TypeStyler **result, const RunDesc *plain, const Bonds *bonds, RunDesc *shown,
                      Error *error) {
    const Display *display = shown->scene.display;
    *result = is_wanted(display) ? memory_new(1, sizeof **result) : NULL;
    TypeStyler *styler = *result;
    if (!styler)
        return true;
    if (!style_matcher_create(&styler->matcher, plain, error))
        return false;
    for (size_t i = 0; i < display->types.count; i++)
        styler->hides_any |= display->types.items[i].hidden == SWITCH_ON;
    styler->bonds = bonds;
    styler->old_bodies = shown->model.bodies.items;
    styler->model.values = shown->model.values;
    ARRAY_COPY(styler->model.bodies, shown->model.bodies);
    ARRAY_COPY(styler->descs, shown->scene.body_descs);
    ARRAY_EXTEND(styler->looks, styler->descs.count);
    for (uint32_t id = 0; id < styler->model.bodies.count; id++)
        if (!restyle_body(styler, shown, id, error))
            return false;
    shown->scene.body_descs.items = styler->descs.items;
    shown->scene.body_descs.count = styler->descs.count;
    model_assign_colors(&styler->model, &shown->scene);
    shown->model.bodies = styler->model.bodies;
    return shows_any(styler) || FAIL(error, "%s: display.types: every body is hidden", shown->name);
}

void type_styles_close(TypeStyler *styler) {
    if (!styler)
        return;
    style_matcher_free(&styler->matcher);
    free(styler->model.bodies.items);
    arena_free(&styler->model.names);
    free(styler->descs.items);
    free(styler->looks.items);
    free(styler);
}

bool type_styles_hide_any(const TypeStyler *styler) { return styler && styler->hides_any; }

// An imported body's type may change, and its colour and whether it is hidden then follow. A
// style's colour goes before any that the file gives. Returns whether it is hidden.
static bool follow_type(const TypeStyler *styler, const Frame *frame, const TextList *types,
                        const Look *look, BodyState *state) {
    const RunDesc *plain = styler->matcher.desc;
    double rank = types->count ? frame_value(frame, state, &styler->model, 0) : NAN;
    const char *type = rank >= 0 && rank < (double)types->count ? types->items[(size_t)rank] : NULL;
    if (!type || type == look->type) {
        if (vec3_is_given(look->color))
            state->tint = TINT_NONE;
        return look->style.hidden == SWITCH_ON;
    }
    TypeStyle style = style_of_body(&styler->matcher, &plain->model.bodies.items[state->id], type);
    Vec3 color = color_of(&style, &plain->scene);
    if (vec3_is_given(color))
        state->tint = (Tint){.add = color};
    return style.hidden == SWITCH_ON;
}

void type_styles_apply(const TypeStyler *styler, Frame *frame, Bytes *is_drawn) {
    const RunDesc *plain = styler->matcher.desc;
    const TextList *types = model_types(&plain->model);
    ARRAY_RESIZE(*is_drawn, frame->states.count);
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        const Body *body = &styler->model.bodies.items[state->id];
        const Shape *old = &styler->old_bodies[state->id].shape;
        const Look *look = &styler->looks.items[body->desc_index];
        bool keeps_growth =
            old->kind == SHAPE_SPHERE && old->half.x > 0 && !type_style_has_size(&look->style);
        state->radius = body->shape.kind != SHAPE_SPHERE ? 0
                        : keeps_growth ? state->radius * (body->shape.half.x / old->half.x)
                                       : body->shape.half.x;
        is_drawn->items[i] =
            !(plain->scene.trajectory ? follow_type(styler, frame, types, look, state)
                                      : look->style.hidden == SWITCH_ON);
    }
}
