#include "core/model/model.h"

#include "core/math/random.h"

// For a material that gives none.
static Vec3 default_color(const Body *body) {
    static const Vec3 palette[] = {{0.85, 0.33, 0.24}, {0.22, 0.49, 0.80}, {0.93, 0.68, 0.20},
                                   {0.30, 0.66, 0.42}, {0.58, 0.40, 0.76}, {0.18, 0.66, 0.70}};
    if (!body->fixed)
        return palette[body->entry % COUNT_OF(palette)];
    return body->shape.kind == SHAPE_PLANE ? (Vec3){0.76, 0.74, 0.70} : (Vec3){0.62, 0.64, 0.68};
}

static Vec3 body_color(const Body *body, const Scene *scene) {
    const Material *material = body_material(body, scene);
    const Generator *generator = scene->entries.items[body->entry].generator;
    bool has_picture = material->pattern && material->pattern->file;
    Vec3 color = vec3_or(material->color, has_picture ? vec3_all(1) : default_color(body));
    if (generator && generator->colors.count)
        color = generator->colors.items[body->member % generator->colors.count];
    if (material->variation == 0)
        return color;
    Random random = {random_mix((uint64_t)body->entry << 32 | body->member)};
    double brightness = random_between(&random, -1, 1);
    Vec3 hue = random_in_box(&random, vec3_all(-0.12), vec3_all(0.12));
    Vec3 change = vec3_scale(vec3_add(vec3_all(brightness), hue), material->variation);
    color = vec3_add(color, vec3_mul(color, change));
    return vec3_min(vec3_max(color, vec3_all(0)), vec3_all(1));
}

void cast_paint(Cast *cast, const Scene *scene) {
    for (size_t id = 0; id < cast->bodies.count; id++)
        cast->bodies.items[id].color = body_color(&cast->bodies.items[id], scene);
}

static bool is_ghost(const Cast *cast, uint32_t id) {
    return id < cast->bodies.count && cast->bodies.items[id].ghost;
}

bool cast_lets_overlap(const Cast *cast, const Flex *flex, uint32_t a, uint32_t b) {
    for (size_t i = 0; i < cast->joints.count; i++)
        if (joint_parts_pair(&cast->joints.items[i], a, b) &&
            (!flex || isinf(flex_joint(flex, i).end)))
            return true;
    return is_ghost(cast, a) || is_ghost(cast, b);
}

int cast_find_value(const Cast *cast, const char *name) {
    for (size_t k = 0; k < cast->values.count; k++)
        if (strcasecmp(cast->values.items[k].name, name) == 0)
            return (int)k;
    return -1;
}

static const char *keep(Cast *cast, const char *text) {
    return arena_copy_text(&cast->names, text, strlen(text));
}

void cast_add_finding(Cast *cast, Finding finding) {
    ARRAY_PUSH(cast->findings, (Finding){keep(cast, finding.topic), keep(cast, finding.value),
                                         keep(cast, finding.source), keep(cast, finding.reason)});
}

void cast_free(Cast *cast) {
    for (size_t k = 0; k < cast->values.count; k++) {
        free(cast->values.items[k].name);
        texts_free(&cast->values.items[k].labels);
    }
    for (size_t i = 0; i < cast->pulps.count; i++)
        lattice_free(&cast->pulps.items[i].lattice);
    free(cast->pulps.items);
    free(cast->joints.items);
    free(cast->values.items);
    free(cast->findings.items);
    free(cast->bodies.items);
    arena_free(&cast->names);
    *cast = (Cast){0};
}
