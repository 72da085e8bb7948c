// The nodes of bonds and force links. All show one cylinder or one ball, scaled.
#include "core/geom/tessellate.h"

#include "tools/export/bond_tracks.h"
#include "tools/export/materials.h"

typedef struct {
    Exporter *exporter;
    Surface surfaces[2]; // by `is_ball`
    TextureSet no_textures;
    HashIndex meshes;
    uint32_t *counts; // of nodes so far: by body, and then for force links
} BondWriter;

static const Surface *surface_for(BondWriter *writer, bool is_ball, size_t nodes) {
    Surface *surface = &writer->surfaces[is_ball];
    if (surface->textures)
        return surface;
    surface->shape = is_ball ? shape_sphere(1) : (Shape){SHAPE_CYLINDER, {1, 0.5, 1}};
    Mesh mesh = tessellate(surface->shape, nodes <= MAX_DETAILED_BODIES ? 32 : 12);
    for (size_t i = 0; !is_ball && i < mesh.points.count; i++)
        mesh.points.items[i].y += 0.5;
    mesh.uvs[0].count = 0;
    surface->primitives = primitives_write(&writer->exporter->glb, &mesh);
    surface->textures = &writer->no_textures;
    mesh_free(&mesh);
    return surface;
}

static uint32_t mesh_for(BondWriter *writer, const BondTrack *track, size_t nodes) {
    static const BodyStart PLAIN = {0};
    Exporter *exporter = writer->exporter;
    const Body *holder = &exporter->render_scene.model->bodies.items[track->holder];
    uint32_t code = track->look.color;
    const BodyStart *owner = code ? &PLAIN : &exporter->bodies.items[track->look.body];
    Vec3 color = code ? vec3_scale((Vec3){code & 255, code >> 8 & 255, code >> 16 & 255}, 1. / 255)
                      : tinted_color(*holder->color, owner->tint);
    bool is_faded =
        track->look.body != NO_INDEX && exporter->bodies.items[track->look.body].is_faded;
    double levels = !code && exporter->shown_count > MAX_DETAILED_BODIES ? 32 : 255;
    const double key[] = {exporter->render_scene.materials.by_desc.items[holder->desc_index],
                          track->look.is_ball,
                          is_faded,
                          owner->tints.keys.count ? track->look.body : NO_INDEX,
                          round(levels * color.x),
                          round(levels * color.y),
                          round(levels * color.z)};
    uint32_t *index = hash_index_at(&writer->meshes, hash_bytes(key, sizeof key));
    if (*index != NO_INDEX)
        return *index;
    const Surface *surface = surface_for(writer, track->look.is_ball, nodes);
    cJSON *mesh = cJSON_CreateObject(),
          *primitive = cJSON_Duplicate(surface->primitives.items[0].json, true);
    json_add_string(mesh, "name", track->look.is_ball ? "bond end" : "bond");
    cJSON_AddNumberToObject(
        primitive, "material",
        material_write(exporter, surface, 0, holder, color, is_faded, &owner->tints));
    cJSON_AddItemToArray(cJSON_AddArrayToObject(mesh, "primitives"), primitive);
    return *index = glb_add_shared(&exporter->glb, GLTF_MESHES, mesh);
}

static Vec3 first_vector(const KeyCurve *curve) {
    const float *value = key_curve_value(curve, 0);
    return (Vec3){value[0], value[1], value[2]};
}

static void animate(Glb *glb, KeyCurve *curve, uint32_t node, const char *path) {
    if (key_curve_finish(curve))
        glb_animate_node(glb, key_curve_write(glb, curve, NULL), node, path);
}

// A half shares its body's keys of translation, so the two never part.
static uint32_t write_node(BondWriter *writer, BondTrack *track, size_t nodes) {
    Exporter *exporter = writer->exporter;
    Glb *glb = &exporter->glb;
    uint32_t body = track->look.body, node = glb->lists[GLTF_NODES].count;
    bool is_link = body == NO_INDEX;
    Placement start =
        is_link ? (Placement){{first_vector(&track->translation)}, .translation_sampler = NO_INDEX}
                : exporter->bodies.items[body].placement;
    const float *turn = key_curve_value(&track->rotation, 0);
    char *name = !is_link
                     ? text_format("%s.bonds.%u", model_name(&exporter->run->desc.model, body),
                                   writer->counts[body]++)
                     : text_format("force_chains.%u", writer->counts[exporter->bodies.count]++);
    cJSON *json =
        node_new(name, (Placement){{start.pose.position, {turn[3], turn[0], turn[1], turn[2]}},
                                   first_vector(&track->scale)});
    free(name);
    cJSON_AddNumberToObject(json, "mesh", mesh_for(writer, track, nodes));
    if (start.translation_sampler != NO_INDEX)
        glb_animate_node(glb, start.translation_sampler, node, "translation");
    animate(glb, &track->translation, node, "translation");
    animate(glb, &track->rotation, node, "rotation");
    animate(glb, &track->scale, node, "scale");
    return glb_add(glb, GLTF_NODES, json);
}

bool export_bonds(Exporter *exporter, Error *error) {
    BondTracks tracks = {0};
    size_t used = exporter->glb.lists[GLTF_NODES].count,
           room = used < MAX_EXPORTED_NODES ? MAX_EXPORTED_NODES - used : 0;
    if (!exporter->run->desc.model.may_have_bonds)
        return true;
    if (!bond_tracks_read(exporter, room < MAX_BOND_NODES ? room : MAX_BOND_NODES, &tracks, error))
        return false;
    if (!tracks.count)
        return true;
    BondWriter writer = {exporter,
                         .counts = memory_new(exporter->bodies.count + 1, sizeof(uint32_t))};
    cJSON *group =
              node_new("display.bonds", (Placement){{.orientation = QUAT_IDENTITY}, vec3_splat(1)}),
          *children = cJSON_AddArrayToObject(group, "children");
    for (size_t i = 0; i < tracks.count; i++)
        cJSON_AddItemToArray(
            children, cJSON_CreateNumber(write_node(&writer, &tracks.items[i], tracks.count)));
    ARRAY_PUSH(exporter->roots, glb_add(&exporter->glb, GLTF_NODES, group));
    for (size_t k = 0; k < COUNT_OF(writer.surfaces); k++)
        primitives_free(&writer.surfaces[k].primitives);
    free(writer.meshes.slots);
    free(writer.counts);
    bond_tracks_free(&tracks);
    return glb_check(&exporter->glb, error);
}
