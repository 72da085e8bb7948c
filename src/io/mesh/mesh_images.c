#include "io/mesh/mesh_images.h"

static const char *find_image(const AssimpInput *input, EmbeddedImages *embedded,
                              const char *path) {
    const MeshReferences *references = input->references;
    const char *digits = path + 1, *name;
    long index;
    Error why;
    if (*path == '*' && text_parse_count(&digits, (long)embedded->count - 1, &index))
        name = references->add_image(references->context, (size_t)index, &embedded->items[index],
                                     &why);
    else
        name = references->find(references->context, REFERENCE_IMAGE, path, &(Bytes){0}, &why);
    if (!name)
        assimp_input_warn(input, "%s, so that texture is left out", why.message);
    return name ? arena_copy_text(input->arena, name, strlen(name)) : NULL;
}

// Beside a map, OBJ exporters write a grey or black factor that they do not mean to be applied.
static void replace_factor(MeshMaterial *material, MapKind kind) {
    Vec3 *color = kind == MAP_BASE_COLOR ? &material->base_color : &material->emission;
    if (kind == MAP_BASE_COLOR ? vec3_min_component(*color) == vec3_max_component(*color)
                               : kind == MAP_EMISSION && vec3_is_zero(*color))
        *color = vec3_splat(1);
    material->roughness = kind == MAP_ROUGHNESS ? 1 : material->roughness;
    material->metallic = kind == MAP_METALLIC ? 1 : material->metallic;
}

// Without its map, glTF's usual factor of 1 would make the whole surface glow, or make it metal.
static void drop_factor(MeshMaterial *material, MapKind kind) {
    material->emission = kind == MAP_EMISSION ? vec3_splat(0) : material->emission;
    material->metallic = kind == MAP_METALLIC ? 0 : material->metallic;
}

// Scanners write a colour for each vertex besides the texture that shows the same.
static void drop_colors_under_maps(MeshFile *file) {
    Mesh *mesh = &file->mesh;
    for (size_t i = 0; i < mesh->colors.count; i++)
        if (file->materials.items[mesh->materials.items[i / 3]].maps[MAP_BASE_COLOR].image)
            mesh->colors.items[i] = (VertexColor){{1, 1, 1}, 1};
}

void mesh_find_images(const AssimpInput *input, EmbeddedImages *embedded, MeshFile *file) {
    Mesh *mesh = &file->mesh;
    bool uses_second_set = false;
    for (size_t i = 0; i < file->materials.count; i++) {
        MeshMaterial *material = &file->materials.items[i];
        for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
            TextureMap *map = &material->maps[kind];
            if (!map->image)
                continue;
            bool has_uvs =
                map->uv_set >= 0 && map->uv_set < MAX_UV_SETS && mesh->uvs[map->uv_set].count;
            map->image = find_image(input, embedded, map->image);
            if (map->image && !has_uvs)
                assimp_input_warn(input, "%s, so %s is left out",
                                  map->uv_set < MAX_UV_SETS
                                      ? "the mesh has no texture coordinates"
                                      : "only two sets of texture coordinates are read",
                                  map->image);
            map->image = has_uvs ? map->image : NULL;
            uses_second_set |= map->image && map->uv_set == 1;
            if (!map->image)
                drop_factor(material, kind);
            else if (input->format != FORMAT_GLTF)
                replace_factor(material, kind);
        }
    }
    if (input->format != FORMAT_GLTF && file->materials.count)
        drop_colors_under_maps(file);
    if (!uses_second_set) {
        free(mesh->uvs[1].items);
        memset(&mesh->uvs[1], 0, sizeof mesh->uvs[1]);
    }
}
