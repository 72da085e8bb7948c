#include "render/scene/surface_parts.h"

#include "core/base/hash.h"

// Of all that shows but the colour. Fixed bodies are scenery, and so stay apart from the others.
static Hash finish_of(const Body *body, const Scene *scene) {
    const Material *material = body_material(body, scene);
    const double numbers[] = {material->specular,
                              material->shininess,
                              material->reflect,
                              material->roughness,
                              material->metallic,
                              material->transmission,
                              material->ior,
                              material->emission,
                              material->opacity,
                              material->bump,
                              material->roughness_variation,
                              material->detail_size,
                              body->fixed};
    const void *pointers[] = {material->pattern, material->height_map, material->normal_map,
                              material->roughness_map};
    return hash_combine(hash_bytes(numbers, sizeof numbers),
                        hash_bytes((const void *)pointers, sizeof pointers));
}

static size_t look_of(const Body *body) { return 2 * (size_t)body->desc_index + body->fixed; }

static void add_part(ExtrasBuilder *builder, uint32_t owner) {
    Body body = builder->model->bodies.items[owner];
    body.shape = (Shape){SHAPE_BOX, vec3_splat(1)};
    for (int twin = 0; twin <= builder->model->may_fade; twin++) {
        add_extra(builder, (ExtraInstance){EXTRA_INSTANCE_SURFACE, owner}, body);
        builder->extras->surface_count++;
    }
}

void surface_parts_add(ExtrasBuilder *builder) {
    ExtraInstances *extras = builder->extras;
    extras->first_surface = (uint32_t)extras->items.count;
    Indices *parts = &extras->surface_parts;
    ARRAY_EXTEND(*parts, 2 * builder->scene->body_descs.count);
    ARRAY(Hash) finishes = {0};
    for (uint32_t id = 0; id < builder->model->bodies.count; id++) {
        const Body *body = &builder->model->bodies.items[id];
        if (body->shape.kind != SHAPE_SPHERE || parts->items[look_of(body)])
            continue;
        Hash finish = finish_of(body, builder->scene);
        uint32_t index = 0;
        while (index < finishes.count && !hash_equal(finishes.items[index], finish))
            index++;
        if (index == finishes.count) {
            ARRAY_PUSH(finishes, finish);
            add_part(builder, id);
        }
        parts->items[look_of(body)] = 1 + index * (1 + builder->model->may_fade);
    }
    free(finishes.items);
}

// The first of its vertices' parts, so that borders follow the mesh's edges; counted from 1. A
// cloth's pins are no part of their own.
static uint32_t part_of(const ExtraInstances *extras, const SurfaceFace *face) {
    uint32_t first[2] = {0}; // by whether the vertex is fixed
    for (int k = 0; k < 3; k++) {
        const Body *body = &extras->model->bodies.items[face->at[k]];
        size_t look = look_of(body);
        uint32_t part = look < extras->surface_parts.count ? extras->surface_parts.items[look] : 0;
        if (part && (!first[body->fixed] || part < first[body->fixed]))
            first[body->fixed] = part;
    }
    return first[false] ? first[false] : first[true];
}

static bool is_faded(const Frame *frame, const SurfaceFace *face) {
    bool any = false;
    for (int k = 0; k < 3; k++)
        any |= face->at[k] < frame->is_faded.count && frame->is_faded.items[face->at[k]];
    return any;
}

void surface_parts_divide(const ExtraInstances *extras, const Frame *frame, Indices *faces) {
    for (size_t part = 0; part < extras->surface_count; part++)
        faces[part].count = 0;
    for (uint32_t i = 0; extras->surface_count && i < frame->faces.count; i++) {
        const SurfaceFace *face = &frame->faces.items[i];
        uint32_t part = part_of(extras, face);
        Indices *list =
            faces + (part ? part - 1 : 0) + (extras->model->may_fade && is_faded(frame, face));
        ARRAY_PUSH(*list, i);
    }
}
