#include "tools/export/surfaces.h"

#include "core/math/srgb.h"
#include "core/model/piece.h"
#include "tools/export/cord.h"
#include "tools/export/model_look.h"
#include "tools/export/shape_mesh.h"
#include "tools/export/soft_skin.h"

// For all the baked textures of a file together, and the least for one.
enum { TEXEL_BUDGET = 2 << 20, MIN_BAKED_TEXELS = 32 * 32 };

Vec3 drawing_color(const Exporter *exporter, const Drawing *drawing) {
    Vec3 color = model_look_body_color(exporter, drawing->body);
    return drawing->owner ? tinted_color(color, drawing->owner->tint) : color;
}

// By content, since bodies that are listed one by one each have a Material.
static void hash_texturing(Hasher *hasher, const Exporter *exporter, const Drawing *drawing) {
    const Body *body = drawing->body;
    const Scene *scene = exporter->render_scene.scene;
    const Material *material = body_material(body, scene);
    const Pattern *pattern = material_pattern(material);
    const double numbers[] = {material_pattern_kind(material),
                              material->bump,
                              material->roughness_variation,
                              material->detail_size,
                              material->roughness,
                              material->shininess,
                              material->metallic};
    HASHER_ADD(hasher, numbers);
    hasher_add_text(hasher, material->height_map);
    hasher_add_text(hasher, material->normal_map);
    hasher_add_text(hasher, material->roughness_map);
    if (!pattern)
        return;
    HASHER_ADD(hasher, pattern->color);
    HASHER_ADD(hasher, pattern->size);
    HASHER_ADD(hasher, pattern->width);
    hasher_add_text(hasher, pattern->file);
    if (!vec3_is_given(pattern->color))
        return;
    // A second colour is no multiple of the first, so only shades of one colour share a texture.
    Vec3 color = drawing_color(exporter, drawing);
    const Generator *generator = scene->body_descs.items[body->desc_index].generator;
    if (material->variation > 0 && vec3_distance(color, *body->color) == 0)
        color = generator && generator->colors.count
                    ? generator->colors.items[body->member % generator->colors.count]
                    : vec3_or(material->color, vec3_splat(-1.0 - body->desc_index));
    HASHER_ADD(hasher, color);
}

static bool is_textured(const Exporter *exporter, const Body *body) {
    return material_table_at(&exporter->render_scene.materials, body->desc_index)->pattern !=
           NO_PATTERN;
}

uint32_t surfaces_add(Surfaces *surfaces, const Exporter *exporter, const Drawing *drawing) {
    const Body *body = drawing->body;
    Shape shape = drawing->morph ? body->shape : shared_shape(exporter, body);
    const void *pointers[] = {shape.shape_data, drawing->skin, drawing->morph,
                              model_look_of(exporter, body)};
    const double numbers[] = {shape.kind,
                              shape.half.x,
                              shape.half.y,
                              shape.half.z,
                              shape_bevel(exporter, body, shape),
                              shape_inset(exporter, body, shape)};
    Hasher hasher = {0};
    HASHER_ADD(&hasher, pointers);
    HASHER_ADD(&hasher, numbers);
    if (is_textured(exporter, body))
        hash_texturing(&hasher, exporter, drawing);
    uint32_t *index = hash_index_at(&surfaces->index, hasher_finish(&hasher));
    if (*index == NO_INDEX)
        *index = (uint32_t)ARRAY_PUSH(surfaces->list,
                                      (Surface){body, shape, drawing->skin, drawing->morph});
    Surface *surface = &surfaces->list.items[*index];
    surface->scale =
        scalar_max(surface->scale, vec3_max_component(shape_scale(body->shape, shape)));
    bool changes = drawing->owner && drawing->owner->tints.keys.count;
    surface->color =
        vec3_max(surface->color,
                 changes ? vec3_splat(1) : linear_from_srgb(drawing_color(exporter, drawing)));
    return *index;
}

static void move_mesh(Mesh *mesh, Pose pose) {
    for (size_t i = 0; i < mesh->points.count; i++)
        mesh->points.items[i] = pose_world_from_body(pose, mesh->points.items[i]);
    for (size_t i = 0; i < mesh->normals.count; i++)
        mesh->normals.items[i] =
            float3_from(quat_rotate(pose.orientation, vec3_from(mesh->normals.items[i])));
}

// For a body that wears a scene's material. `pose` is the shape's, in the mesh.
static void apply_scene_material(Exporter *exporter, Surface *surface, Mesh *mesh, Pose pose,
                                 double texels, TextureSet *set) {
    mesh->materials.count = mesh->colors.count = mesh->uvs[1].count = 0;
    if (!is_textured(exporter, surface->body)) {
        mesh->uvs[0].count = 0;
        return;
    }
    const Model *model = exporter->render_scene.model;
    const Piece *piece = model_piece(model, (uint32_t)(surface->body - model->bodies.items));
    bool is_moved = surface->skin || piece;
    if (piece) // it is textured where it lay in the whole body
        pose = (Pose){vec3_negate(shape_centre(surface->shape)), QUAT_IDENTITY};
    if (is_moved)
        move_mesh(mesh, pose_relative(pose, (Pose){.orientation = QUAT_IDENTITY}));
    MeshMaterial mapped = scene_maps_apply(
        exporter, surface->body, piece ? piece_whole_shape(model, piece) : surface->shape, mesh);
    texture_set_add_maps(set, exporter, &mapped, true);
    if (texels > 0) {
        bool has_picture = set->slots[SLOT_COLOR] != NULL;
        texture_set_bake(set, exporter,
                         &(BakeRequest){surface->body, surface->shape, surface->color, texels},
                         mesh, mesh->uvs[0].count > 0);
        surface->is_color_baked = !has_picture && set->slots[SLOT_COLOR];
    }
    if (is_moved)
        move_mesh(mesh, pose);
}

static int cord_sides(const Exporter *exporter) { return exporter->cords.count <= 200 ? 8 : 4; }

static void add_morph_targets(Exporter *exporter, Surface *surface, const Mesh *rest,
                              const Skin *skin) {
    const Morph *morph = surface->morph;
    Float3 *points = memory_new(morph->size, sizeof *points);
    for (size_t target = 0; target < morph->targets.count; target++) {
        morph_target_points(morph, target, points);
        Mesh deformed = surface->skin ? soft_skin_deform(skin, points)
                                      : cord_mesh(points, morph->size, cord_sides(exporter));
        primitives_add_target(&exporter->glb, &surface->primitives, rest, &deformed);
        mesh_free(&deformed);
    }
    free(points);
}

static void write_surface(Exporter *exporter, Surface *surface, double texels) {
    const Morph *morph = surface->morph;
    Skin skin = surface->skin ? soft_skin_make(exporter, surface->skin, surface->body) : (Skin){0};
    if (!surface->skin)
        skin.mesh = morph ? cord_mesh(morph->rest, morph->size, cord_sides(exporter))
                          : shape_mesh(exporter, surface->body, surface->shape);
    Mesh *mesh = &skin.mesh;
    const MeshMaterials *own = model_look_of(exporter, surface->body);
    TextureSet set = {0};
    if (!own)
        apply_scene_material(exporter, surface, mesh, skin.pose, texels, &set);
    else if (own->layer == LAYER_RECOLORED)
        mesh->colors.count = 0;
    surface->primitives = primitives_write(&exporter->glb, mesh);
    surface->textures = memory_new(surface->primitives.count + 1, sizeof set);
    surface->textures[0] = set;
    for (size_t i = 0; own && i < surface->primitives.count; i++) {
        MeshMaterial material = model_look_material(own, surface->primitives.items[i].material);
        texture_set_add_maps(&surface->textures[i], exporter, &material, false);
    }
    if (morph)
        add_morph_targets(exporter, surface, mesh, &skin);
    skin_free(&skin);
}

// A cord is too thin to show a pattern.
static double wanted_texels(const Exporter *exporter, const Surface *surface) {
    bool is_cord = surface->morph && !surface->skin;
    return !is_cord && bake_is_needed(exporter, surface->body)
               ? bake_wanted_texels(exporter, surface->body, surface->shape, surface->scale)
               : 0;
}

bool surfaces_write(Surfaces *surfaces, Exporter *exporter, Error *error) {
    double total = 0;
    for (size_t i = 0; i < surfaces->list.count; i++)
        total += wanted_texels(exporter, &surfaces->list.items[i]);
    bool ok = true;
    for (size_t i = 0; ok && i < surfaces->list.count; i++) {
        double texels = wanted_texels(exporter, &surfaces->list.items[i]);
        if (texels > 0 && total > TEXEL_BUDGET)
            texels = scalar_max(texels * TEXEL_BUDGET / total, MIN_BAKED_TEXELS);
        write_surface(exporter, &surfaces->list.items[i], texels);
        ok = glb_check(&exporter->glb, error) &&
             progress_update(exporter->exec->progress, "exporting meshes", (long)i + 1,
                             (long)surfaces->list.count, error);
    }
    return ok;
}

void surfaces_free(Surfaces *surfaces) {
    for (size_t i = 0; i < surfaces->list.count; i++) {
        Surface *surface = &surfaces->list.items[i];
        for (size_t k = 0; surface->textures && k <= surface->primitives.count; k++)
            texture_set_free(&surface->textures[k]);
        free(surface->textures);
        primitives_free(&surface->primitives);
    }
    free(surfaces->list.items);
    free(surfaces->index.slots);
}
