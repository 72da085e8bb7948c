// Sorts a model's materials into layers, by their transmission and the range of their alpha.
#include "render/materials/mesh_materials.h"

#include "core/math/random.h"

// A blended surface is absent below the first alpha, and opaque from the second.
#define CLEAR_ALPHA 0.01f
#define SOLID_ALPHA 0.99f

enum { TRIANGLES_PER_LEAF = 4 };

// How the mesh uses one material.
typedef struct {
    size_t triangles;
    Vec3 color_sum; // of their first vertices
    bool has_vertex_alpha;
} MaterialUse;

static MaterialUse *uses_new(const Mesh *mesh, size_t count) {
    MaterialUse *uses = memory_new(count, sizeof *uses);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        MaterialUse *use = &uses[mesh->materials.count ? mesh->materials.items[i] : 0];
        use->triangles++;
        if (!mesh->colors.count)
            continue;
        const VertexColor *colors = &mesh->colors.items[3 * i];
        use->color_sum = vec3_add(use->color_sum, vec3_from(colors->rgb));
        use->has_vertex_alpha |= colors[0].alpha + colors[1].alpha + colors[2].alpha < 3;
    }
    return uses;
}

// An image of its own with no alpha is a grey mask.
static void find_alpha_map(LayerMaterial *material) {
    const MeshMaterial *source = material->source;
    const Texture *texture = material->textures[MAP_ALPHA];
    material->alpha_channel = source->maps[MAP_ALPHA].channel;
    if (texture && material->alpha_channel == 3 && texture->is_white[3] &&
        map_texture_kind(source, MAP_BASE_COLOR) != TEXTURE_CUTOUT)
        material->alpha_channel = 1;
    if (source->alpha_mode == ALPHA_OPAQUE ||
        (texture && texture->is_white[material->alpha_channel]))
        material->textures[MAP_ALPHA] = NULL;
}

static void set_alpha_range(LayerMaterial *material, const MaterialUse *use, MeshLayer layer) {
    const MeshMaterial *source = material->source;
    const Texture *map = material->textures[MAP_ALPHA];
    bool is_glass = source->transmission > 0, blends = source->alpha_mode == ALPHA_BLEND;
    bool is_mask = blends && map && map->is_black_or_white[material->alpha_channel] &&
                   source->alpha >= SOLID_ALPHA && !use->has_vertex_alpha;
    material->min_alpha = source->alpha_mode == ALPHA_MASK ? (float)source->alpha_cutoff : -1;
    material->max_alpha = INFINITY;
    if (is_mask || (blends && layer == LAYER_RECOLORED)) {
        material->min_alpha = fmaxf(0.5f * (float)source->alpha, CLEAR_ALPHA);
    } else if (blends) {
        material->is_blended = layer == (is_glass ? LAYER_GLASS : LAYER_BLENDED);
        material->min_alpha = material->is_blended ? CLEAR_ALPHA : SOLID_ALPHA;
        material->max_alpha = material->is_blended && !is_glass ? SOLID_ALPHA : INFINITY;
    }
    if (layer != LAYER_RECOLORED && !material->is_blended &&
        layer != (is_glass ? LAYER_GLASS : LAYER_OPAQUE))
        material->min_alpha = INFINITY;
}

static LayerMaterial convert(const MeshMaterial *source, const MaterialUse *use,
                             const Assets *assets, MeshLayer layer) {
    LayerMaterial material = {source};
    for (MapKind map = 0; map < MAP_COUNT; map++)
        material.textures[map] =
            assets_texture(assets, source->maps[map].image, map_texture_kind(source, map));
    find_alpha_map(&material);
    set_alpha_range(&material, use, layer);
    float highest = (float)source->alpha,
          lowest = material.textures[MAP_ALPHA] || use->has_vertex_alpha ? 0 : highest;
    if (use->triangles && highest >= material.min_alpha && lowest < material.max_alpha)
        material.coverage = lowest >= material.min_alpha && highest < material.max_alpha
                                ? COVERS_ALL
                                : COVERS_BY_ALPHA;
    return material;
}

// An emission map that could not be read would make all of its surface glow.
static bool emits(const LayerMaterial *material) {
    return vec3_max_component(material->source->emission) > 0 &&
           (material->textures[MAP_EMISSION] || !material->source->maps[MAP_EMISSION].image);
}

// It is a mirror, for photons, only if all of it is.
static void summarize(Material *summary, const LayerMaterial *material) {
    const MeshMaterial *source = material->source;
    summary->specular =
        scalar_max(summary->specular, scalar_max(source->specular, source->metallic / 2));
    summary->roughness = scalar_max(summary->roughness, source->roughness);
    summary->metallic =
        material->textures[MAP_METALLIC] ? 0 : scalar_min(summary->metallic, source->metallic);
    summary->emission = material->emits ? 1 : summary->emission;
    if (source->transmission > 0 && summary->ior == 1)
        summary->ior = scalar_clamp(source->ior, 1, 3);
}

static Float3 mean_color(const LayerMaterial *material, const MaterialUse *use, const Mesh *mesh) {
    Vec3 color = material->source->base_color;
    if (material->textures[MAP_BASE_COLOR])
        color = vec3_mul(color, vec3_from(material->textures[MAP_BASE_COLOR]->mean));
    if (mesh->colors.count)
        color = vec3_mul(color, vec3_scale(use->color_sum, 1 / (double)use->triangles));
    return float3_from(color);
}

// Whether each edge of its triangles is matched by one that runs the other way.
static bool has_no_boundary(const MeshMaterials *materials) {
    const Mesh *mesh = &materials->surface->mesh;
    uint64_t balance = 0;
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        const uint32_t *at = mesh->triangles.items[i / 3].at;
        uint64_t from = at[i % 3], to = at[(i + 1) % 3];
        if (triangle_material(materials, mesh, i / 3)->coverage == COVERS_ALL)
            balance += random_mix(from << 32 | to) - random_mix(to << 32 | from);
    }
    return balance == 0;
}

static void build_own_bvh(MeshMaterials *materials) {
    const TriMesh *surface = materials->surface;
    for (size_t i = 0; i < surface->tree.items.count; i++) {
        BvhItem item = surface->tree.items.items[i];
        if (triangle_material(materials, &surface->mesh, item.id)->coverage != COVERS_NOTHING)
            ARRAY_PUSH(materials->bvh.items, item);
    }
    bvh_build(&materials->bvh, TRIANGLES_PER_LEAF);
}

static void add_material(MeshMaterials *materials, const LayerMaterial *material,
                         const MaterialUse *use) {
    ARRAY_PUSH(materials->items, *material);
    materials->has_holes |= use->triangles && material->coverage != COVERS_ALL;
    if (material->coverage == COVERS_NOTHING)
        return;
    summarize(&materials->summary, material);
    materials->has_bumps |= materials->layer != LAYER_RECOLORED &&
                            (material->textures[MAP_NORMAL] || material->textures[MAP_HEIGHT]);
    materials->closed &= material->coverage == COVERS_ALL &&
                         (!material->is_blended || material->source->transmission > 0);
    materials->triangles += use->triangles;
    materials->cap_color =
        float3_from(vec3_lerp(vec3_from(materials->cap_color),
                              vec3_from(mean_color(material, use, &materials->surface->mesh)),
                              (double)use->triangles / (double)materials->triangles));
}

MeshMaterials *mesh_materials_new(const MeshMaterial *sources, size_t count, const TriMesh *surface,
                                  const Assets *assets, MeshLayer layer) {
    MeshMaterials *materials = memory_new(1, sizeof *materials);
    *materials = (MeshMaterials){layer, surface, .closed = surface->closed,
                                 .summary = {.shininess = NAN,
                                             .metallic = 1,
                                             .transmission = layer == LAYER_GLASS,
                                             .ior = 1,
                                             .opacity = layer == LAYER_BLENDED ? SOLID_ALPHA : 1}};
    MaterialUse *uses = uses_new(&surface->mesh, count);
    for (size_t i = 0; i < count; i++) {
        LayerMaterial material = convert(&sources[i], &uses[i], assets, layer);
        material.emits = emits(&material) && layer != LAYER_RECOLORED;
        add_material(materials, &material, &uses[i]);
    }
    free(uses);
    if (materials->closed && materials->has_holes)
        materials->closed = materials->triangles && has_no_boundary(materials);
    materials->has_holes |= surface->doubled;
    if (materials->triangles && 2 * materials->triangles < surface->mesh.triangles.count)
        build_own_bvh(materials);
    return materials;
}

void mesh_materials_destroy(MeshMaterials *materials) {
    if (!materials)
        return;
    free(materials->items.items);
    bvh_free(&materials->bvh);
    free(materials);
}
