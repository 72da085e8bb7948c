// A model's texture coordinates, vertex colours, alpha and emission at points of its triangles.
#pragma once

#include "render/materials/kernels/texture_filter.h"
#include "render/materials/mesh_materials.h"

typedef struct {
    const Mesh *mesh;
    Ints triangle;
    Real3 barycentrics;
} MeshPoint;

// Gathers each triangle's `3 * size` floats, corner by corner. Inactive lanes get 0.
KERNEL_INLINE void gather_corners(const void *table, size_t size, Ints triangle, Mask active,
                                  Real *values) {
    memset(values, 0, 3 * size * sizeof *values);
    for (unsigned remaining = table ? mask_bits(active) : 0; remaining;
         remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        const float *from = (const float *)table + 3 * size * (size_t)triangle[lane];
        _Pragma("GCC unroll 12") for (size_t k = 0; k < 3 * size; k++)((float *)&values[k])[lane] =
            from[k];
    }
}

// Exact where the corners agree.
KERNEL_INLINE Real interpolate_corners(const MeshPoint *point, const Real *values, size_t size) {
    return values[0] + (values[size] - values[0]) * point->barycentrics.y +
           (values[2 * size] - values[0]) * point->barycentrics.z;
}

// Texture coordinates at a point, and their change along its triangle's edges from the first
// corner.
typedef struct {
    Real2 uv, edges[2];
} TriangleUv;

KERNEL_INLINE TriangleUv triangle_uv(const MeshPoint *point, int set, Mask active) {
    Real corners[6];
    gather_corners(point->mesh->uvs[set].count ? point->mesh->uvs[set].items : NULL, 2,
                   point->triangle, active, corners);
    return (TriangleUv){
        {interpolate_corners(point, corners, 2), interpolate_corners(point, corners + 1, 2)},
        {{corners[2] - corners[0], corners[3] - corners[1]},
         {corners[4] - corners[0], corners[5] - corners[1]}}};
}

KERNEL_INLINE Real2 transform_uv(const TextureMap *map, Real2 uv, float w) {
    const float(*m)[3] = map->transform;
    return (Real2){m[0][0] * uv.x + m[0][1] * uv.y + m[0][2] * w,
                   m[1][0] * uv.x + m[1][1] * uv.y + m[1][2] * w};
}

// In the map's image.
KERNEL_INLINE TriangleUv transform_triangle_uv(const TextureMap *map, const TriangleUv *uv) {
    return (TriangleUv){transform_uv(map, uv->uv, 1),
                        {transform_uv(map, uv->edges[0], 0), transform_uv(map, uv->edges[1], 0)}};
}

KERNEL_INLINE TextureSampler sampler_of(const TextureMap *map) {
    return (TextureSampler){map->wrap_u, map->wrap_v, map->is_nearest};
}

// White if the mesh has none.
KERNEL_INLINE TexelLanes vertex_color(const MeshPoint *point, Mask active) {
    TexelLanes color = {{real_splat(1), real_splat(1), real_splat(1), real_splat(1)}};
    if (!point->mesh->colors.count)
        return color;
    Real corners[12];
    gather_corners(point->mesh->colors.items, 4, point->triangle, active, corners);
    UNROLLED for (int k = 0; k < 4; k++) color.channel[k] =
        interpolate_corners(point, corners + k, 4);
    return color;
}

// Goes through the lanes one material at a time; most packets have only one.
typedef struct {
    Ints indices;
    Mask remaining, lanes;
    const MeshMaterials *materials;
    const LayerMaterial *material;
} MaterialCursor;

KERNEL_INLINE MaterialCursor material_cursor(const MeshMaterials *materials, const MeshPoint *point,
                                             Mask active) {
    const Indices *indices = &point->mesh->materials;
    return (MaterialCursor){.materials = materials,
                            .remaining = active,
                            .indices =
                                indices->count && materials->items.count > 1
                                    ? (Ints)gather_values(indices->items, point->triangle, active)
                                    : ints_splat(0)};
}

KERNEL_INLINE bool next_material(MaterialCursor *cursor) {
    if (!mask_any(cursor->remaining))
        return false;
    int32_t index = cursor->indices[mask_first(cursor->remaining)];
    cursor->material = &cursor->materials->items.items[index];
    cursor->lanes = cursor->remaining & ints_equal(cursor->indices, ints_splat(index));
    cursor->remaining = mask_and_not(cursor->remaining, cursor->lanes);
    return true;
}

// It has no footprint, so that every kind of ray finds the same holes.
KERNEL_FUNCTION Real material_alpha(const LayerMaterial *material, const MeshPoint *point,
                                    Mask active) {
    Real alpha = (float)material->source->alpha * vertex_color(point, active).channel[3];
    if (!material->textures[MAP_ALPHA])
        return alpha;
    const TextureMap *map = &material->source->maps[MAP_ALPHA];
    Real2 uv = triangle_uv(point, map_uv_set(map, point->mesh), active).uv;
    return alpha * texture_point(material->textures[MAP_ALPHA], sampler_of(map),
                                 material->alpha_channel, transform_uv(map, uv, 1), active);
}

KERNEL_INLINE Mask material_covers(const LayerMaterial *material, const MeshPoint *point,
                                   Mask active) {
    if (material->coverage != COVERS_BY_ALPHA)
        return active & mask_if(material->coverage == COVERS_ALL);
    Real alpha = material_alpha(material, point, active);
    return active & real_less_equal(real_splat(material->min_alpha), alpha) &
           real_less(alpha, real_splat(material->max_alpha));
}

// The points that are not in holes.
KERNEL_FUNCTION Mask layer_covers(const MeshMaterials *materials, const MeshPoint *point,
                                  Mask active) {
    Mask covered = mask_none();
    for (MaterialCursor cursor = material_cursor(materials, point, active); next_material(&cursor);)
        covered |= material_covers(cursor.material, point, cursor.lanes);
    return covered;
}

// Filtered over that share of the triangle's width.
KERNEL_FUNCTION Real3 emission_at(const MeshMaterials *materials, const MeshPoint *point,
                                  float footprint, Mask active) {
    Real3 emission = real3_splat(0);
    for (MaterialCursor cursor = material_cursor(materials, point, active);
         next_material(&cursor);) {
        const LayerMaterial *material = cursor.material;
        if (!material->emits)
            continue;
        Mask lanes = material_covers(material, point, cursor.lanes);
        Real3 radiance = real3_from_float3(float3_from(material->source->emission));
        if (material->textures[MAP_EMISSION]) {
            const TextureMap *map = &material->source->maps[MAP_EMISSION];
            TriangleUv uv = triangle_uv(point, map_uv_set(map, point->mesh), lanes);
            uv = transform_triangle_uv(map, &uv);
            Real area = real_abs(uv.edges[0].x * uv.edges[1].y - uv.edges[0].y * uv.edges[1].x);
            Real variance = real_minf(0.5f * footprint * footprint * area, 1);
            TextureQuery query = {uv.uv, variance, real_splat(0), variance, mask_all()};
            radiance =
                real3_mul(radiance, texel_color(texture_filter(material->textures[MAP_EMISSION],
                                                               sampler_of(map), &query, lanes)));
        }
        if (material->is_blended)
            radiance = real3_scale(radiance, material_alpha(material, point, lanes));
        emission = real3_select(lanes, radiance, emission);
    }
    return emission;
}

// Uniform by area.
KERNEL_INLINE Real3 sample_barycentrics(Real2 u) {
    Real root = real_sqrt(u.y);
    return (Real3){1 - root, root * (1 - u.x), root * u.x};
}
