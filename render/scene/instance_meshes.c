#include "render/scene/instance_meshes.h"

#include "core/geom/shape_data.h"
#include "core/math/random.h"
#include "render/materials/mesh_tangents.h"

// Adds the body's geometry, and returns its kind.
static uint32_t add_geometry(ExtraInstances *extras, const Body *body, bool needs_wide_bvh) {
    const ShapeData *shape_data = body->shape.shape_data;
    if (hull_planes_suit(body->shape))
        return ~hull_planes_add(&extras->hulls, shape_data);
    const TriMesh *surface = &shape_data->surface;
    const MeshMaterials *layer = layer_table_at(&extras->layers, body->desc_index);
    RenderMesh mesh = {.size = (float)vec3_max_component(shape_data->half),
                       .closed = layer ? layer->closed : surface->closed,
                       .has_holes = layer && layer->has_holes,
                       .materials = layer};
    if (needs_wide_bvh)
        mesh.emissions = layer_table_emissions(&extras->layers, layer, &surface->mesh);
    if (layer && layer->has_bumps)
        mesh.tangents = mesh_tangents_new(layer, &surface->mesh);
    render_mesh_build_rigid(&mesh, &surface->mesh,
                            layer && layer->bvh.nodes.count ? &layer->bvh : &surface->tree,
                            needs_wide_bvh);
    return KIND_FIRST_MESH + (uint32_t)ARRAY_PUSH(extras->meshes, mesh);
}

// Bodies that have the same can share a RenderMesh.
static const void *geometry_key(const ExtraInstances *extras, const Body *body) {
    const MeshMaterials *layer = layer_table_at(&extras->layers, body->desc_index);
    return layer ? (const void *)layer : body->shape.shape_data;
}

// The first body to be drawn with this one's geometry. `slots` is a hash table of ids, from 1.
static uint32_t first_user(const ExtraInstances *extras, const Body *bodies, uint32_t id,
                           Indices *slots) {
    const void *key = geometry_key(extras, &bodies[id]);
    size_t slot = random_mix((uintptr_t)key) % slots->count;
    for (; slots->items[slot]; slot = (slot + 1) % slots->count)
        if (geometry_key(extras, &bodies[slots->items[slot] - 1]) == key)
            return slots->items[slot] - 1;
    slots->items[slot] = id + 1;
    return id;
}

static bool is_skin(const ExtraInstances *extras, uint32_t id) {
    const ExtraInstance *extra = extras_find(extras, id);
    return extra && extra->kind == EXTRA_INSTANCE_SKIN;
}

static void assign_meshes(ExtraInstances *extras, const Model *model, bool needs_wide_bvh) {
    ARRAY_RESIZE(extras->kinds, model->bodies.count);
    size_t slot_count = 2 * model->bodies.count + 1;
    Indices slots = {memory_new(slot_count, sizeof(uint32_t)), slot_count};
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        extras->kinds.items[id] = body->shape.kind;
        if (!body->shape.shape_data || body_is_drawn_as_extras(body) || is_skin(extras, id))
            continue;
        uint32_t first = first_user(extras, model->bodies.items, id, &slots);
        extras->kinds.items[id] =
            first == id ? add_geometry(extras, body, needs_wide_bvh) : extras->kinds.items[first];
    }
    hull_planes_finish(&extras->hulls);
    free(slots.items);
    uint32_t next = KIND_FIRST_MESH + (uint32_t)extras->meshes.count;
    for (uint32_t id = extras->first; id < model->bodies.count; id++)
        if (is_skin(extras, id) || extras_is_surface(extras, id))
            extras->kinds.items[id] = next++;
}

static void weigh_emissive_meshes(ExtraInstances *extras, const Scene *scene, const Model *model) {
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        uint32_t mesh = extras->kinds.items[id] - KIND_FIRST_MESH;
        if (mesh < extras->meshes.count && !body_is_drawn_as_extras(body) &&
            body_material(body, scene)->emission > 0 && extras->meshes.items[mesh].area == 0 &&
            !extras->meshes.items[mesh].by_area.pmf.count)
            render_mesh_weigh_triangles(&extras->meshes.items[mesh]);
    }
}

void instance_meshes_build(ExtraInstances *extras, const Scene *scene, const Model *model,
                           bool needs_wide_bvh) {
    assign_meshes(extras, model, needs_wide_bvh);
    if (extras->meshes.count && needs_wide_bvh)
        weigh_emissive_meshes(extras, scene, model);
}
