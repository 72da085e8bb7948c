#include "run/modifiers/body_meshes.h"

#include "core/base/suggestion.h"
#include "core/geom/shape_data.h"
#include "core/model/display.h"
#include "core/model/trajectory.h"
#include "run/interpolator.h"
#include "scene/fields/fields.h"
#include "scene/trajectory.h"

static const BodyDesc *rule_named(const Scene *scene, const char *name) {
    return name ? field_map_find(field_list_at(&scene->display->meshes), sizeof(BodyDesc), name)
                : NULL;
}

// The likeliest first.
static void list_names(const RunDesc *desc, const Body *body, const char *names[3]) {
    names[0] = body->name;
    names[1] = desc->scene.body_descs.items[body->desc_index].name;
    names[2] = trajectory_desc_type(&desc->scene, &desc->model, body->desc_index);
}

static bool can_wear_mesh(const Body *body) {
    return !body->soft && body->shape.kind != SHAPE_PLANE;
}

// NULL if the body stays as it is. The rule for all leaves out walls and drums.
static const BodyDesc *rule_for(const RunDesc *desc, const Body *body) {
    const char *names[3];
    list_names(desc, body, names);
    const BodyDesc *rule = NULL, *every = rule_named(&desc->scene, EVERY_MESH);
    for (size_t i = 0; !rule && i < COUNT_OF(names); i++)
        rule = rule_named(&desc->scene, names[i]);
    bool has_own = trajectory_desc_is_mesh(&desc->scene, body->desc_index);
    if (!rule && every && (has_own || (every->file && !body->fixed)))
        rule = every;
    return can_wear_mesh(body) ? rule : NULL;
}

static bool check_rule(const RunDesc *desc, const BodyDesc *rule, Error *error) {
    const BodyDesc *every = rule_named(&desc->scene, EVERY_MESH);
    bool has_file = rule->file || (every && every->file), is_used = false;
    Suggestion suggestion = {.word = rule->name};
    for (size_t id = 0; id < desc->model.bodies.count; id++) {
        const Body *body = &desc->model.bodies.items[id];
        const char *names[3];
        list_names(desc, body, names);
        for (size_t i = 0; can_wear_mesh(body) && i < COUNT_OF(names); i++) {
            bool is_named = names[i] && strcmp(names[i], rule->name) == 0;
            if (is_named && !has_file && !trajectory_desc_is_mesh(&desc->scene, body->desc_index))
                return FAIL(error, "\"%s\" has no mesh of its own, so give a \"file\"", body->name);
            is_used |= is_named;
            if (names[i] && !is_used && id < 10000)
                suggestion_offer(&suggestion, names[i]);
        }
    }
    return is_used ||
           FAIL(error, "no rigid body, group or type has that name; the nearest is \"%s\"",
                suggestion.nearest ? suggestion.nearest : EVERY_MESH);
}

bool body_meshes_check(const RunDesc *desc, Error *error) {
    const Display *display = desc->scene.display;
    const Trajectory *trajectory = desc->scene.trajectory;
    for (size_t i = 0; display && i < display->meshes.count; i++) {
        const BodyDesc *rule = &display->meshes.items[i];
        bool ok =
            strcmp(rule->name, EVERY_MESH) != 0
                ? check_rule(desc, rule, error)
                : rule->file || display->meshes.count > 1 ||
                      (trajectory && trajectory->meshes.count) ||
                      FAIL(error, "no body has a mesh to scale or turn; give one with --mesh");
        if (!ok)
            return FAIL_PREFIXED(error, "%s: display.meshes.%s: ", desc->name, rule->name);
    }
    return true;
}

// What it leaves out, it takes from the rule for all.
static BodyDesc complete_rule(const Scene *scene, BodyDesc rule, bool has_own) {
    const BodyDesc *every = rule_named(scene, EVERY_MESH);
    if (!every)
        return rule;
    if (has_own && strcmp(rule.name, EVERY_MESH) == 0) {
        rule.shape_data = NULL;
    } else if (!rule.file && !has_own) {
        rule.shape_data = every->shape_data;
        rule.mesh_materials = every->mesh_materials;
    }
    rule.scale = vec3_or(rule.scale, every->scale);
    rule.position = vec3_or(rule.position, every->position);
    rule.rotation = rule.rotation.degrees != 0 ? rule.rotation : every->rotation;
    rule.choice = rule.choice.material ? rule.choice : every->choice;
    return rule;
}

// The bodies that share a rule and a description.
typedef struct {
    const BodyDesc *rule;
    uint32_t old_desc, new_desc;
    const ShapeData *model, *placed;
    double scale; // from `placed` to the run's lengths
    bool is_own;  // the model is the table's, and each body's own size multiplies that
} MeshClass;

typedef struct {
    BodyMeshes *meshes;
    const RunDesc *plain;
    Pool *pool;
    ARRAY(MeshClass) classes;
} MeshAssigner;

// An even scale needs no copy. `size` is the scale at which the copy is drawn.
static const ShapeData *place_model(MeshAssigner *assigner, const ShapeData *model,
                                    const BodyDesc *rule, double size) {
    Vec3 stretch = vec3_or(rule->scale, vec3_splat(1));
    stretch = vec3_div(stretch, vec3_splat(vec3_max_component(stretch)));
    Pose pose = {vec3_scale(vec3_or(rule->position, vec3_splat(0)), 1 / size),
                 rotation_to_quat(rule->rotation)};
    if (vec3_min_component(stretch) == 1 && vec3_is_zero(pose.position) &&
        rule->rotation.degrees == 0)
        return model;
    Mesh mesh = mesh_copy(&model->surface.mesh);
    for (Vec3 *point = mesh.points.items; point < mesh.points.items + mesh.points.count; point++)
        *point = pose_world_from_body(pose, vec3_mul(*point, stretch));
    for (Float3 *normal = mesh.normals.items; normal < mesh.normals.items + mesh.normals.count;
         normal++)
        *normal = float3_from(
            quat_rotate(pose.orientation, vec3_normalize(vec3_div(vec3_from(*normal), stretch))));
    ShapeData *placed = shape_data_about_origin(&mesh, assigner->pool);
    if (placed)
        // NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers
        ARRAY_PUSH(assigner->meshes->placed, placed);
    return placed;
}

static double assumed_scale(const Model *model) {
    const Finding *finding = model_finding(model, MESH_SCALE_TOPIC);
    double scale = finding ? strtod(finding->value, NULL) : 1;
    return scale > 1e-12 && scale < 1e12 ? scale : 1;
}

// The file's materials go before the body's, unless that was restyled. A ball's chequer only
// shows that it turns.
static void choose_look(MeshAssigner *assigner, const BodyDesc *rule, const BodyDesc *plain,
                        BodyDesc *desc) {
    if (rule->choice.material) {
        desc->choice = rule->choice;
        desc->generator = NULL;
        desc->mesh_materials.count = 0;
        return;
    }
    const Material *material = desc->choice.material;
    if (rule->shape_data) {
        desc->mesh_materials = rule->mesh_materials;
        desc->mesh_materials.count *= material == plain->choice.material;
    }
    if (plain->shape == SHAPE_SPHERE && material->pattern &&
        material->pattern->type == PATTERN_CHECKER) {
        Material *unpatterned = arena_new(&assigner->meshes->arena, 1, sizeof *unpatterned);
        *unpatterned = *material;
        unpatterned->pattern = NULL;
        desc->choice.material = unpatterned;
    }
}

static MeshClass make_class(MeshAssigner *assigner, const BodyDesc *given, const Body *plain,
                            const Body *shown) {
    const Scene *scene = &assigner->plain->scene;
    BodyDesc rule = complete_rule(scene, *given, trajectory_desc_is_mesh(scene, plain->desc_index));
    MeshClass group = {given, shown->desc_index, .is_own = !rule.shape_data, .scale = 1};
    group.model = group.is_own ? plain->shape.shape_data : rule.shape_data;
    if (vec3_is_given(rule.scale))
        group.scale = vec3_max_component(rule.scale) /
                      (group.is_own ? assumed_scale(&assigner->plain->model) : 1);
    for (size_t i = 0; i < assigner->classes.count; i++)
        if (assigner->classes.items[i].rule == given &&
            assigner->classes.items[i].model == group.model)
            group.placed = assigner->classes.items[i].placed;
    if (!group.placed)
        group.placed =
            place_model(assigner, group.model, &rule,
                        group.scale * (group.is_own ? shape_data_scale(plain->shape) : 1));
    BodyDesc desc = assigner->meshes->descs.items[shown->desc_index];
    choose_look(assigner, &rule, &scene->body_descs.items[plain->desc_index], &desc);
    desc.shape = SHAPE_MESH;
    desc.shape_data = group.placed;
    desc.parts.count = 0;
    group.new_desc = (uint32_t)ARRAY_PUSH(assigner->meshes->descs, desc);
    return group;
}

static bool assign_mesh(MeshAssigner *assigner, const Body *plain, Body *shown, Error *error) {
    const BodyDesc *rule = rule_for(assigner->plain, plain);
    if (!rule)
        return true;
    size_t index = 0;
    while (index < assigner->classes.count &&
           (assigner->classes.items[index].rule != rule ||
            assigner->classes.items[index].old_desc != shown->desc_index))
        index++;
    if (index == assigner->classes.count) {
        MeshClass made = make_class(assigner, rule, plain, shown);
        ARRAY_PUSH(assigner->classes, made);
    }
    const MeshClass *group = &assigner->classes.items[index];
    if (!group->placed)
        return FAIL(error,
                    "%s: display.meshes.%s: nothing is left of the model at that scale and offset",
                    assigner->plain->name, rule->name);
    shown->desc_index = group->new_desc;
    shown->shape = shape_with_data(SHAPE_MESH, group->placed);
    shown->shape.half = vec3_scale(
        shown->shape.half, group->scale * (group->is_own ? shape_data_scale(plain->shape) : 1));
    const Material *material = assigner->meshes->descs.items[group->new_desc].choice.material;
    if (!assigner->meshes->descs.items[group->new_desc].generator && vec3_is_given(material->color))
        shown->color = &material->color;
    return true;
}

static bool find_lowest(const Run *stored, const Body *bodies, Vec3 up, double *lowest,
                        Error *error) {
    enum { MAX_KEYFRAMES = 256, MAX_STATES = 300000 };
    size_t length = stored->tpk->keyframes.count,
           samples = 1 + MAX_STATES / stored->desc.model.bodies.count;
    samples = samples < MAX_KEYFRAMES ? samples : MAX_KEYFRAMES;
    samples = samples < length ? samples : length;
    Interpolator interpolator = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < samples; k++) {
        ok = interpolator_read_keyframe(&interpolator, stored, (2 * k + 1) * length / (2 * samples),
                                        error);
        for (size_t i = 0; ok && i < interpolator.frame.states.count; i++) {
            const BodyState *state = &interpolator.frame.states.items[i];
            Shape shape = body_state_shape(state, &bodies[state->id]);
            if (shape.kind != SHAPE_PLANE &&
                vec3_dot(state->pose.position, up) - shape_bounding_radius(shape) < *lowest)
                *lowest = scalar_min(
                    *lowest, vec3_dot(state->pose.position, up) -
                                 shape_support(shape, state->pose.orientation, vec3_negate(up)));
        }
    }
    interpolator_free(&interpolator);
    return ok;
}

bool body_meshes_build(BodyMeshes *meshes, const RunDesc *plain, RunDesc *shown, Pool *pool,
                       Error *error) {
    if (!plain->scene.display || !plain->scene.display->meshes.count)
        return true;
    ARRAY_COPY(meshes->bodies, shown->model.bodies);
    ARRAY_COPY(meshes->descs, shown->scene.body_descs);
    MeshAssigner assigner = {meshes, plain, pool};
    bool ok = true;
    for (size_t id = 0; ok && id < plain->model.bodies.count; id++)
        ok = assign_mesh(&assigner, &plain->model.bodies.items[id], &meshes->bodies.items[id],
                         error);
    free(assigner.classes.items);
    shown->model.bodies.items = meshes->bodies.items;
    shown->scene.body_descs.items = meshes->descs.items;
    shown->scene.body_descs.count = meshes->descs.count;
    return ok;
}

bool body_meshes_fit_floor(BodyMeshes *meshes, const Run *stored, Scene *scene, Error *error) {
    const Finding *assumed = model_finding(&stored->desc.model, "floor");
    if (!meshes->bodies.count || !stored->desc.has_floor || !assumed)
        return true;
    double height = scene->trajectory->floor, lowest = INFINITY;
    size_t count = scene->body_descs.count;
    Vec3 up =
        quat_rotate(rotation_to_quat(scene->body_descs.items[count - 1].rotation), PLANE_NORMAL);
    if (fabs(strtod(assumed->value, NULL) - height) <= 1e-8 * fabs(height) &&
        !find_lowest(stored, meshes->bodies.items, up, &lowest, error))
        return false;
    if (isinf(lowest))
        return true;
    BodyDesc *descs = arena_new(&meshes->arena, count, sizeof *descs);
    memcpy(descs, scene->body_descs.items, count * sizeof *descs);
    uint32_t shown = meshes->bodies.items[stored->desc.model.bodies.count - 1].desc_index;
    descs[count - 1].position = meshes->descs.items[shown].position = vec3_scale(up, lowest);
    scene->body_descs.items = descs;
    return true;
}

void body_meshes_free(BodyMeshes *meshes) {
    for (size_t i = 0; i < meshes->placed.count; i++)
        shape_data_destroy(meshes->placed.items[i]);
    free((void *)meshes->placed.items);
    free(meshes->bodies.items);
    free(meshes->descs.items);
    arena_free(&meshes->arena);
    *meshes = (BodyMeshes){0};
}
