// Body colours, collision filtering, and look-ups in the Model.
#include "core/model/model.h"

#include "core/math/random.h"
#include "core/model/piece.h"

// For a material that gives none.
static Vec3 default_color(const Body *body) {
    static const Vec3 palette[] = {{0.85, 0.33, 0.24}, {0.22, 0.49, 0.80}, {0.93, 0.68, 0.20},
                                   {0.30, 0.66, 0.42}, {0.58, 0.40, 0.76}, {0.18, 0.66, 0.70}};
    if (!body->fixed)
        return palette[body->desc_index % COUNT_OF(palette)];
    return body->shape.kind == SHAPE_PLANE ? (Vec3){0.76, 0.74, 0.70} : (Vec3){0.62, 0.64, 0.68};
}

Vec3 body_color(const Body *body, const Scene *scene) {
    const Material *material = body_material(body, scene);
    const Generator *generator = scene->body_descs.items[body->desc_index].generator;
    bool has_texture = material->pattern && material->pattern->file;
    Vec3 color = vec3_or(material->color, has_texture ? vec3_splat(1) : default_color(body));
    if (generator && generator->colors.count)
        color = generator->colors.items[body->member % generator->colors.count];
    if (material->variation == 0)
        return color;
    Random random = {random_mix((uint64_t)body->desc_index << 32 | body->member)};
    double brightness = random_uniform(&random, -1, 1);
    Vec3 hue = random_in_box(&random, vec3_splat(-0.12), vec3_splat(0.12));
    Vec3 change = vec3_scale(vec3_add(vec3_splat(brightness), hue), material->variation);
    color = vec3_add(color, vec3_mul(color, change));
    return vec3_min(vec3_max(color, vec3_splat(0)), vec3_splat(1));
}

// The key holds all that decides the colour.
typedef struct {
    uint64_t key;
    const Vec3 *color;
} SharedColor;

void model_assign_colors(Model *model, const Scene *scene) {
    SharedColor recent[128] = {0};
    for (size_t id = 0; id < model->bodies.count; id++) {
        Body *body = &model->bodies.items[id];
        if (!body->color)
            body->color = model->bodies.items[model_whole_id(model, (uint32_t)id)].color;
        if (body->color)
            continue;
        const Generator *generator = scene->body_descs.items[body->desc_index].generator;
        uint64_t member = body->member;
        if (body_material(body, scene)->variation == 0)
            member = generator && generator->colors.count ? member % generator->colors.count : 0;
        uint64_t kind = body->fixed ? 1U + (body->shape.kind == SHAPE_PLANE) : 0U;
        uint64_t key = (uint64_t)body->desc_index << 32 | kind << 30 | member;
        SharedColor *shared = &recent[(body->desc_index + member) % COUNT_OF(recent)];
        if (!shared->color || shared->key != key) {
            Vec3 *color = arena_new(&model->names, 1, sizeof *color);
            *color = body_color(body, scene);
            *shared = (SharedColor){key, color};
        }
        body->color = shared->color;
    }
}

Pose body_start_pose(const Body *body, const Scene *scene, Pose pose, double time) {
    const BodyDesc *desc = &scene->body_descs.items[body->desc_index];
    Pose start = body_desc_com_pose(desc);
    if (!desc->generator)
        return start;
    // The members of a group differ only by a constant offset.
    start.position = vec3_splat(0);
    Pose moved = drive_state(desc->drive, start, shape_centre(body->shape), time).pose;
    return (Pose){vec3_sub(pose.position, moved.position), start.orientation};
}

static bool is_ghost(const Model *model, uint32_t id) {
    return id < model->bodies.count && model->bodies.items[id].ghost;
}

bool model_filters_pair(const Model *model, const JointSoftState *joint_soft, uint32_t a,
                        uint32_t b) {
    for (size_t i = 0; i < model->joints.count; i++)
        if (joint_filters_pair(&model->joints.items[i], a, b) &&
            (!joint_soft || isinf(joint_soft_joint(joint_soft, i).end)))
            return true;
    return is_ghost(model, a) || is_ghost(model, b);
}

int model_find_value(const Model *model, const char *name) {
    for (size_t k = 0; k < model->values.count; k++)
        if (strcasecmp(model->values.items[k].name, name) == 0)
            return (int)k;
    return -1;
}

const Finding *model_finding(const Model *model, const char *topic) {
    for (size_t i = 0; i < model->findings.count; i++)
        if (strcmp(model->findings.items[i].topic, topic) == 0)
            return &model->findings.items[i];
    return NULL;
}

static const char *copy_string(Model *model, const char *text) {
    return arena_copy_text(&model->names, text, strlen(text));
}

void model_add_finding(Model *model, Finding finding) {
    ARRAY_PUSH(model->findings,
               (Finding){copy_string(model, finding.topic), copy_string(model, finding.value),
                         copy_string(model, finding.source), copy_string(model, finding.reason)});
}

void model_free(Model *model) {
    for (size_t k = 0; k < model->values.count; k++) {
        free(model->values.items[k].name);
        text_list_free(&model->values.items[k].labels);
    }
    for (size_t i = 0; i < model->soft_bodies.count; i++)
        tet_mesh_free(&model->soft_bodies.items[i].tet_mesh);
    model_drop_pieces(model);
    free(model->pieces.items);
    free(model->soft_bodies.items);
    free(model->joints.items);
    free(model->values.items);
    free(model->findings.items);
    free(model->bodies.items);
    arena_free(&model->names);
    *model = (Model){0};
}
