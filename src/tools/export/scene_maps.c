// A scene's picture and maps, placed as render/materials/kernels/picture_mapping.h places them.
#include "render/scene/instance_materials.h"
#include "tools/export/shape_mesh.h"
#include "tools/export/textures.h"

// The width and height, m, at which an image tiles a flat face; 0 if it covers the face once.
static Uv tile_of(const Texture *texture, double size) {
    return (Uv){(float)size, (float)(size * texture->height / texture->width)};
}

MeshMaterial scene_maps_apply(const Exporter *exporter, const Body *body, Shape shape, Mesh *mesh) {
    const RenderScene *render_scene = &exporter->render_scene;
    const Material *material = body_material(body, render_scene->scene);
    const RenderPattern *pattern =
        &render_scene->materials.patterns
             .items[material_table_at(&render_scene->materials, body->desc_index)->pattern];
    double size = pattern_size(render_scene, body, shape);
    double map_size = pattern->detail_size > 0 ? (double)pattern->detail_size
                      : pattern->texture || shape.kind == SHAPE_PLANE
                          ? size * (double)pattern->plane_map_size
                          : 0;
    const struct {
        MapKind kind;
        const char *file;
        const Texture *texture;
    } maps[] = {
        {MAP_BASE_COLOR, pattern->texture ? material->pattern->file : NULL, pattern->texture},
        {MAP_NORMAL, material->normal_map, pattern->normal_map},
        {MAP_HEIGHT, material->height_map, pattern->height_map},
        {MAP_ROUGHNESS, material->roughness_map, pattern->roughness_map}};
    MeshMaterial mapped = {.metallic = material->metallic, .normal_scale = pattern->map_bump};
    Uv first = {-1};
    bool is_wrapped = SHAPE_TRAITS[shape.kind].is_round || shape.kind == SHAPE_ELLIPSOID;
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        if (!maps[i].texture)
            continue;
        Uv tile = tile_of(maps[i].texture, i ? map_size : size);
        first = first.u < 0 ? tile : first;
        bool is_tiled = tile.u > 0 && first.u > 0 && !is_wrapped;
        Uv scale = is_tiled ? (Uv){first.u / tile.u, first.v / tile.v} : (Uv){1, 1};
        bool repeats = first.u > 0 || mesh->uvs[0].count;
        mapped.maps[maps[i].kind] = (TextureMap){
            maps[i].file, 1,
            .transform = {{scale.u, 0, (1 - scale.u) / 2}, {0, scale.v, (1 - scale.v) / 2}},
            .wrap_u = repeats || is_wrapped ? WRAP_REPEAT : WRAP_CLAMP,
            .wrap_v = repeats ? WRAP_REPEAT : WRAP_CLAMP};
    }
    if (first.u < 0)
        mesh->uvs[0].count = 0;
    if (first.u > 0 || (first.u == 0 && !mesh->uvs[0].count)) {
        ARRAY_RESIZE(mesh->uvs[0], 3 * mesh->triangles.count);
        shape_map_picture(mesh, shape, first, mesh->uvs[0].items);
    }
    return mapped;
}
