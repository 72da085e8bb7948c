// Gives hits on a model the colour, normal, roughness and emission of its file's materials.
#pragma once

#include "render/accel/vertex_paint.h"
#include "render/trace/kernels/shape_normals.h"
#include "render/trace/kernels/surface_detail.h"

// Hits on one mesh, in object space and metres.
typedef struct {
    MeshPoint point;
    Real3 barycentric_gradients[2]; // of the second and third corners
    TriangleUv uvs[MAX_UV_SETS];
    RayCone cone;
    const RenderMesh *mesh;
    const ShapeSurface *surface;
} MeshHit;

// `cone` is in world axes.
KERNEL_FUNCTION void mesh_hit_init(MeshHit *hit, const RenderMesh *mesh,
                                   const InstanceLanes *instance, const ShapeSurface *surface,
                                   const RayCone *cone, Real time, Mask active) {
    hit->point = (MeshPoint){mesh->rest, surface->triangle, surface->barycentrics};
    hit->cone =
        (RayCone){onb_to_local(&instance->axes, cone->direction), cone->width, cone->is_wide};
    hit->mesh = mesh;
    hit->surface = surface;
    hit->uvs[0] = triangle_uv(&hit->point, 0, active);
    if (mesh->rest->uvs[1].count)
        hit->uvs[1] = triangle_uv(&hit->point, 1, active);
    RecordLanes record =
        record_gather(mesh->triangles.items, ints_select(active, surface->triangle, ints_splat(0)));
    TriangleLanes triangle = triangles_gather(mesh, &record, real_where(active, time));
    Real scale = real3_max_component(instance->half) / mesh->size;
    Real3 first = real3_scale(real3_sub(triangle.corners[1], triangle.corners[0]), scale),
          second = real3_scale(real3_sub(triangle.corners[2], triangle.corners[0]), scale),
          normal = surface->geometric_normal;
    Real inverse_area = 1 / real_maxf(real3_dot(real3_cross(first, second), normal), 1e-30f);
    hit->barycentric_gradients[0] = real3_scale(real3_cross(second, normal), inverse_area);
    hit->barycentric_gradients[1] = real3_scale(real3_cross(normal, first), inverse_area);
}

KERNEL_INLINE UvMapping uv_mapping(const MeshHit *hit, const TriangleUv *uv) {
    const Real3 *gradients = hit->barycentric_gradients;
    return (UvMapping){
        uv->uv,
        real3_add_scaled(real3_scale(gradients[0], uv->edges[0].x), gradients[1], uv->edges[1].x),
        real3_add_scaled(real3_scale(gradients[0], uv->edges[0].y), gradients[1], uv->edges[1].y)};
}

// Also sets `mapping`, to the map's.
KERNEL_FUNCTION TexelLanes read_map(const MeshHit *hit, const LayerMaterial *material, MapKind kind,
                                    Mask active, UvMapping *mapping) {
    const TextureMap *map = &material->source->maps[kind];
    TriangleUv uv = transform_triangle_uv(map, &hit->uvs[map_uv_set(map, hit->point.mesh)]);
    *mapping = uv_mapping(hit, &uv);
    TextureQuery query = texture_query(mapping, hit->surface->geometric_normal, &hit->cone);
    return texture_filter(material->textures[kind], sampler_of(map), &query, active);
}

// The factor, times the map if there is one.
KERNEL_INLINE Real3 mapped_color(const MeshHit *hit, const LayerMaterial *material, MapKind kind,
                                 Vec3 factor, Mask active) {
    Real3 color = real3_from_float3(float3_from(factor));
    UvMapping mapping;
    return material->textures[kind]
               ? real3_mul(color, texel_color(read_map(hit, material, kind, active, &mapping)))
               : color;
}

KERNEL_INLINE bool share_texels(const LayerMaterial *material, MapKind a, MapKind b) {
    const TextureMap *maps = material->source->maps;
    bool same = material->textures[a] == material->textures[b] && maps[a].uv_set == maps[b].uv_set;
    for (int k = 0; k < 6; k++)
        same &= maps[a].transform[k / 3][k % 3] == maps[b].transform[k / 3][k % 3];
    return same;
}

KERNEL_INLINE Real2 roughness_and_metallic(const MeshHit *hit, const LayerMaterial *material,
                                           Mask active) {
    const MeshMaterial *source = material->source;
    Real2 values = {real_splat((float)source->roughness), real_splat((float)source->metallic)};
    TexelLanes texel = {0};
    UvMapping mapping;
    if (material->textures[MAP_ROUGHNESS]) {
        texel = read_map(hit, material, MAP_ROUGHNESS, active, &mapping);
        values.x *= texel.channel[source->maps[MAP_ROUGHNESS].channel];
    }
    if (material->textures[MAP_METALLIC]) {
        if (!share_texels(material, MAP_ROUGHNESS, MAP_METALLIC))
            texel = read_map(hit, material, MAP_METALLIC, active, &mapping);
        values.y *= texel.channel[source->maps[MAP_METALLIC].channel];
    }
    return (Real2){real_clamp(values.x, 0, 1), real_clamp(values.y, 0, 1)};
}

KERNEL_INLINE Real3 toward(Real3 vector, Real3 direction) {
    return real3_scale(vector, real_with_sign_of(real_splat(1), real3_dot(vector, direction)));
}

// A skin has only its triangles' own tangents. The signs follow the coordinates' gradients, so
// mirrored ones need no flag.
KERNEL_INLINE Bump normal_map_bump(const MeshHit *hit, TexelLanes texel, const UvMapping *mapping,
                                   Real strength, Mask active) {
    Real3 normal = hit->surface->normal;
    Real3 right = toward(real3_cross(mapping->v_gradient, hit->surface->geometric_normal),
                         mapping->u_gradient);
    if (hit->mesh->tangents) {
        Real corners[9];
        gather_corners(hit->mesh->tangents, 3, hit->point.triangle, active, corners);
        right = (Real3){interpolate_corners(&hit->point, corners, 3),
                        interpolate_corners(&hit->point, corners + 1, 3),
                        interpolate_corners(&hit->point, corners + 2, 3)};
    }
    right = real3_normalize(real3_reject(right, normal));
    Real3 up = toward(real3_cross(normal, right), real3_scale(mapping->v_gradient, real_splat(-1)));
    return bump_from_normal(texel, right, up, strength);
}

KERNEL_INLINE void apply_mesh_bump(const FrameScene *scene, const MeshHit *hit,
                                   const LayerMaterial *material, Mask active,
                                   SurfaceInteraction *si) {
    MapKind kind = material->textures[MAP_NORMAL] ? MAP_NORMAL : MAP_HEIGHT;
    const Texture *texture = material->textures[kind];
    if (!texture)
        return;
    UvMapping mapping;
    TexelLanes texel = read_map(hit, material, kind, active, &mapping);
    Real strength = real_splat((float)material->source->normal_scale);
    Real density = real_sqrt(0.5f * (real3_dot(mapping.u_gradient, mapping.u_gradient) +
                                     real3_dot(mapping.v_gradient, mapping.v_gradient)));
    Bump bump = texture->format == TEXELS_NORMAL
                    ? normal_map_bump(hit, texel, &mapping, strength, active)
                    : bump_from_height(texture, texel, &mapping,
                                       HEIGHT_MAP_DEPTH * strength / real_maxf(density, 1e-9f));
    bump.gradient = onb_from_local(&si->instance.axes, bump.gradient);
    Mask is_back = real_positive(real3_dot(hit->surface->geometric_normal, hit->cone.direction) *
                                 hit->surface->side);
    apply_bump(scene, si, bump, is_back, onb_from_local(&si->instance.axes, hit->cone.direction),
               active);
}

// Files are made for normalized lobes, whose highlights fade as they widen. Phong's do not.
KERNEL_INLINE void match_phong_highlight(MaterialLanes *material, Real specular, Mask active) {
    Real alpha2 = squared(squared(material->roughness));
    material->specular = real_select(
        active, specular * real_minf(0.025f / real_maxf(alpha2, 1e-6f), 1.5f), material->specular);
    material->metallic =
        real_select(active, material->metallic * real_minf(squared(2 - 2 * material->roughness), 1),
                    material->metallic);
    material->shininess =
        real_select(active, real_maxf(material->shininess, 1), material->shininess);
}

// In glass, what alpha leaves is transmitted, and takes its share from the metal as well.
KERNEL_INLINE void blend_by_alpha(MaterialLanes *material, Real alpha, Mask active) {
    Real metal = material->metallic * alpha;
    Real through = 1 - alpha + (alpha - metal) * material->transmission;
    material->metallic = real_select(active, metal, material->metallic);
    material->transmission =
        real_select(active, real_clamp(through / real_maxf(1 - metal, 1e-6f), 1e-3f, 1),
                    material->transmission);
}

// A rule mixes its colour in as it does on a plain body, in about sRGB. See InstanceShading.
KERNEL_INLINE Real3 tinted(const ShadingLanes *shading, Real3 color) {
    Real3 tint = real3_sqrt(shading->color),
          kept = real3_min(tint, real3_from_real(shading->pattern_scale));
    Real3 root = real3_sub(tint, real3_mul(kept, real3_sub(real3_splat(1), real3_sqrt(color))));
    return real3_mul(root, root);
}

KERNEL_INLINE void apply_mesh_material(const FrameScene *scene, const MeshHit *hit,
                                       const LayerMaterial *material, Mask active,
                                       SurfaceInteraction *si) {
    const MeshMaterial *source = material->source;
    MaterialLanes *lanes = &si->material;
    Real3 color = real3_mul(mapped_color(hit, material, MAP_BASE_COLOR, source->base_color, active),
                            texel_color(vertex_color(&hit->point, active)));
    color = real3_min(real3_max(color, real3_splat(0)), real3_splat(1));
    si->color = real3_select(active, tinted(&si->shading, color), si->color);
    if (!material->textures[MAP_BASE_COLOR]) // so that Phong mode does not take it for a pattern
        si->shading.color = real3_select(active, si->color, si->shading.color);
    Real2 finish = roughness_and_metallic(hit, material, active);
    Real specular = real_splat((float)source->specular);
    lanes->specular = real_select(active, specular, lanes->specular);
    lanes->metallic = real_select(active, finish.y, lanes->metallic);
    lanes->transmission =
        real_select(active, real_splat((float)source->transmission), lanes->transmission);
    set_roughness(si, finish.x, active);
    apply_mesh_bump(scene, hit, material, active, si);
    if (scene->render_scene->settings.mode == MODE_PHONG)
        match_phong_highlight(lanes, specular, active);
    Real3 emission = material->emits
                         ? mapped_color(hit, material, MAP_EMISSION, source->emission, active)
                         : real3_splat(0);
    if (material->is_blended) {
        Real alpha = material_alpha(material, &hit->point, active);
        if (source->transmission > 0) {
            blend_by_alpha(lanes, alpha, active);
            emission = real3_scale(emission, alpha);
        } else {
            si->alpha = real_select(active, alpha, si->alpha);
        }
    }
    si->emission_color =
        real3_select(active, real3_mul(si->emission_color, emission), si->emission_color);
    lanes->emission = real_select(mask_and_not(active, real_positive(real3_sum(emission))),
                                  real_splat(0), lanes->emission);
}

KERNEL_INLINE void apply_cap(const FrameScene *scene, const MeshMaterials *materials, Mask caps,
                             SurfaceInteraction *si) {
    si->color = real3_select(caps, tinted(&si->shading, real3_from_float3(materials->cap_color)),
                             si->color);
    si->material.emission = real_select(caps, real_splat(0), si->material.emission);
    if (scene->render_scene->settings.mode == MODE_PHONG)
        match_phong_highlight(&si->material, si->material.specular, caps);
}

// Takes the lanes of the next mesh out of `remaining`, and sets `same` to them.
KERNEL_INLINE const RenderMesh *next_mesh(const FrameScene *scene, Ints kinds, Mask *remaining,
                                          Mask *same) {
    int32_t kind = kinds[mask_first(*remaining)];
    *same = *remaining & ints_equal(kinds, ints_splat(kind));
    *remaining = mask_and_not(*remaining, *same);
    return frame_scene_mesh(scene, kind);
}

// For `surface->has_materials`, once the normals face the ray. The `caps` have no triangle.
KERNEL_FUNCTION void apply_mesh_materials(const FrameScene *scene, const ShapeSurface *surface,
                                          Ints kinds, const RayCone *cone, Real time, Mask caps,
                                          Mask remaining, SurfaceInteraction *si) {
    si->has_pattern |= remaining;
    caps |= mask_and_not(remaining, ints_less(surface->triangle, ints_splat(NO_TRIANGLE)));
    while (mask_any(remaining)) {
        Mask same;
        const RenderMesh *mesh = next_mesh(scene, kinds, &remaining, &same);
        if (mask_any(same & caps))
            apply_cap(scene, mesh->materials, same & caps, si);
        same = mask_and_not(same, caps);
        MeshHit hit;
        mesh_hit_init(&hit, mesh, &si->instance, surface, cone, time, same);
        for (MaterialCursor cursor = material_cursor(mesh->materials, &hit.point, same);
             next_material(&cursor);)
            apply_mesh_material(scene, &hit, cursor.material, cursor.lanes, si);
    }
}

// Gives hits on an imported surface their vertices' colour, in place of the instance's.
KERNEL_FUNCTION void apply_vertex_paint(const FrameScene *scene, const ShapeSurface *surface,
                                        Ints kinds, Mask painted, SurfaceInteraction *si) {
    for (unsigned remaining = mask_bits(painted); remaining; remaining &= remaining - 1) {
        int lane = __builtin_ctz(remaining);
        Float3 color = vertex_paint_at(frame_scene_mesh(scene, kinds[lane])->paint,
                                       (uint32_t)surface->triangle[lane],
                                       real3_lane(&surface->barycentrics, lane));
        real3_set_lane(&si->shading.color, lane, vec3_from(color));
    }
    si->color = real3_select(painted, si->shading.color, si->color);
    si->emission_color = real3_select(painted, si->shading.color, si->emission_color);
}

// The first set of texture coordinates, for a scene's pictures.
KERNEL_FUNCTION UvMapping mesh_uv_mapping(const FrameScene *scene, const InstanceLanes *instance,
                                          const ShapeSurface *surface, Ints kinds, Real time,
                                          Mask remaining) {
    UvMapping mapping = {0};
    while (mask_any(remaining)) {
        Mask same;
        const RenderMesh *mesh = next_mesh(scene, kinds, &remaining, &same);
        MeshHit hit;
        mesh_hit_init(&hit, mesh, instance, surface, &(RayCone){0}, time, same);
        UvMapping found = uv_mapping(&hit, &hit.uvs[0]);
        SELECT_FIELDS(same, &found, &mapping);
    }
    return mapping;
}
