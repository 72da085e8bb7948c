#include "io/gltf/primitives.h"

// A point with more distinct corners than this may get the same vertex twice.
enum { MAX_COMPARISONS = 16 };

static uint32_t point_of(const Mesh *mesh, uint32_t corner) {
    return mesh->triangles.items[corner / 3].at[corner % 3];
}

#define SAME_ITEMS(array, a, b)                                                                    \
    (!(array).count || bytes_equal(&(array).items[a], &(array).items[b], sizeof *(array).items))

static bool bytes_equal(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

static bool corners_agree(const Mesh *mesh, uint32_t a, uint32_t b) {
    return SAME_ITEMS(mesh->normals, a, b) && SAME_ITEMS(mesh->uvs[0], a, b) &&
           SAME_ITEMS(mesh->uvs[1], a, b) && SAME_ITEMS(mesh->colors, a, b);
}

// `newest` is by point: its latest vertex, counted from 1. It is all zero before and after.
static void weld(const Mesh *mesh, const Indices *triangles, uint32_t *newest, Indices *corners,
                 Indices *indices) {
    Indices older = {0}; // by vertex: the one before it at the same point, likewise
    ARRAY_RESERVE(older, triangles->count);
    ARRAY_RESERVE(*corners, triangles->count);
    for (size_t i = 0; i < 3 * triangles->count; i++) {
        uint32_t corner = 3 * triangles->items[i / 3] + (uint32_t)(i % 3);
        uint32_t point = point_of(mesh, corner), vertex = newest[point];
        for (int tried = 1; vertex && !corners_agree(mesh, corner, corners->items[vertex - 1]);)
            vertex = tried++ < MAX_COMPARISONS ? older.items[vertex - 1] : 0;
        if (!vertex) {
            ARRAY_PUSH(older, newest[point]);
            vertex = newest[point] = (uint32_t)ARRAY_PUSH(*corners, corner) + 1;
        }
        ARRAY_PUSH(*indices, vertex - 1);
    }
    for (size_t i = 0; i < corners->count; i++)
        newest[point_of(mesh, corners->items[i])] = 0;
    free(older.items);
}

// glTF allows no normal but a unit vector.
static Vec3 normal_at(const Mesh *mesh, uint32_t corner) {
    Vec3 normal = vec3_normalize(vec3_from(mesh->normals.items[corner]));
    return vec3_length(normal) > 0.5 ? normal : (Vec3){0, 1, 0};
}

// Positions and normals: the mesh's own, or its displacements from `rest` if that is not NULL.
static void add_geometry(Glb *glb, cJSON *attributes, const Indices *corners, const Mesh *mesh,
                         const Mesh *rest) {
    Float3 *values = memory_new(corners->count, sizeof *values);
    for (size_t i = 0; i < corners->count; i++) {
        uint32_t point = point_of(mesh, corners->items[i]);
        values[i] = float3_from(
            vec3_sub(mesh->points.items[point], rest ? rest->points.items[point] : vec3_splat(0)));
    }
    cJSON_AddNumberToObject(
        attributes, "POSITION",
        glb_add_floats(glb, ACCESSOR_POSITIONS, (const float *)values, corners->count, 3));
    for (size_t i = 0; i < corners->count; i++)
        values[i] =
            float3_from(vec3_sub(normal_at(mesh, corners->items[i]),
                                 rest ? normal_at(rest, corners->items[i]) : vec3_splat(0)));
    cJSON_AddNumberToObject(
        attributes, "NORMAL",
        glb_add_floats(glb, ACCESSOR_ATTRIBUTE, (const float *)values, corners->count, 3));
    free(values);
}

static void add_attribute(Glb *glb, cJSON *attributes, const char *name, const Indices *corners,
                          const void *by_corner, size_t floats_each) {
    float *values = memory_new(corners->count * floats_each, sizeof *values);
    for (size_t i = 0; i < corners->count; i++)
        memcpy(values + i * floats_each, (const float *)by_corner + corners->items[i] * floats_each,
               floats_each * sizeof *values);
    cJSON_AddNumberToObject(
        attributes, name,
        glb_add_floats(glb, ACCESSOR_ATTRIBUTE, values, corners->count, floats_each));
    free(values);
}

static Primitive write_primitive(Glb *glb, const Mesh *mesh, uint32_t material,
                                 const Indices *triangles, uint32_t *newest) {
    Primitive primitive = {material, .json = cJSON_CreateObject()};
    Indices indices = {0}, *corners = &primitive.corners;
    weld(mesh, triangles, newest, corners, &indices);
    cJSON_AddNumberToObject(primitive.json, "indices",
                            glb_add_indices(glb, &indices, corners->count));
    free(indices.items);
    cJSON *attributes = cJSON_AddObjectToObject(primitive.json, "attributes");
    add_geometry(glb, attributes, corners, mesh, NULL);
    // The second set is allowed only beside a first.
    if (mesh->uvs[0].count || mesh->uvs[1].count)
        add_attribute(glb, attributes, "TEXCOORD_0", corners, mesh->uvs[!mesh->uvs[0].count].items,
                      2);
    if (mesh->uvs[1].count)
        add_attribute(glb, attributes, "TEXCOORD_1", corners, mesh->uvs[1].items, 2);
    if (mesh->colors.count)
        add_attribute(glb, attributes, "COLOR_0", corners, mesh->colors.items, 4);
    return primitive;
}

Primitives primitives_write(Glb *glb, const Mesh *mesh) {
    ARRAY(Indices) by_material = {0};
    for (uint32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        size_t material = mesh->materials.count ? mesh->materials.items[triangle] : 0;
        ARRAY_EXTEND(by_material, material + 1);
        ARRAY_PUSH(by_material.items[material], triangle);
    }
    Primitives primitives = {0};
    uint32_t *newest = memory_new(mesh->points.count, sizeof *newest);
    for (uint32_t material = 0; material < by_material.count; material++)
        if (by_material.items[material].count)
            ARRAY_PUSH(primitives,
                       write_primitive(glb, mesh, material, &by_material.items[material], newest));
    free(newest);
    ARRAYS_FREE(by_material);
    return primitives;
}

void primitives_add_target(Glb *glb, Primitives *primitives, const Mesh *rest,
                           const Mesh *deformed) {
    for (size_t i = 0; i < primitives->count; i++) {
        const Primitive *primitive = &primitives->items[i];
        cJSON *targets = cJSON_GetObjectItemCaseSensitive(primitive->json, "targets");
        add_geometry(glb,
                     json_append_object(
                         targets ? targets : cJSON_AddArrayToObject(primitive->json, "targets")),
                     &primitive->corners, deformed, rest);
    }
}

void primitives_free(Primitives *primitives) {
    for (size_t i = 0; i < primitives->count; i++) {
        free(primitives->items[i].corners.items);
        cJSON_Delete(primitives->items[i].json);
    }
    free(primitives->items);
    *primitives = (Primitives){0};
}
