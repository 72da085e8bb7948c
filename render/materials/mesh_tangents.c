#include "render/materials/mesh_tangents.h"

// A vertex with more seams than this keeps some of them apart needlessly.
enum { MAX_GROUPS_SEARCHED = 16 };

#define NO_GROUP UINT32_MAX

// The corners at a vertex that share a normal, texture coordinates and handedness.
typedef struct {
    Float3 normal;
    Uv uv;
    uint32_t is_mirrored;
} GroupKey;

typedef struct {
    GroupKey key;
    Float3 sum;
    uint32_t next; // at the same vertex
} TangentGroup;

typedef struct {
    ARRAY(TangentGroup) groups;
    uint32_t *first_groups;  // by vertex
    uint32_t *corner_groups; // by corner
} TangentBuilder;

static bool keys_match(const GroupKey *a, const GroupKey *b) {
    return a->is_mirrored == b->is_mirrored && a->uv.u == b->uv.u && a->uv.v == b->uv.v &&
           vec3_dot(vec3_from(a->normal), vec3_from(b->normal)) > 0.9999;
}

static uint32_t group_for(TangentBuilder *builder, uint32_t vertex, GroupKey key) {
    uint32_t *first = &builder->first_groups[vertex], group = *first;
    for (int searched = 0; group != NO_GROUP && searched < MAX_GROUPS_SEARCHED; searched++) {
        if (keys_match(&builder->groups.items[group].key, &key))
            return group;
        group = builder->groups.items[group].next;
    }
    *first = (uint32_t)ARRAY_PUSH(builder->groups, (TangentGroup){key, .next = *first});
    return *first;
}

static Uv transformed(const TextureMap *map, Uv uv) {
    const float(*m)[3] = map->transform;
    return (Uv){m[0][0] * uv.u + m[0][1] * uv.v + m[0][2],
                m[1][0] * uv.u + m[1][1] * uv.v + m[1][2]};
}

static void add_triangle(TangentBuilder *builder, const Mesh *mesh, const TextureMap *map,
                         size_t triangle) {
    Facet facet = mesh_facet(mesh, triangle);
    Uv uvs[3];
    Vec3 edges[3];
    for (size_t k = 0; k < 3; k++) {
        uvs[k] = transformed(map, mesh->uvs[map_uv_set(map, mesh)].items[3 * triangle + k]);
        edges[k] = vec3_normalize(vec3_sub(facet.at[(k + 1) % 3], facet.at[k]));
    }
    double down[] = {uvs[1].v - uvs[0].v, uvs[2].v - uvs[0].v};
    double area = (double)(uvs[1].u - uvs[0].u) * down[1] - (double)(uvs[2].u - uvs[0].u) * down[0];
    if (!(fabs(area) > 0))
        return;
    Vec3 tangent = vec3_add_scaled(vec3_scale(vec3_sub(facet.at[1], facet.at[0]), down[1] / area),
                                   vec3_sub(facet.at[2], facet.at[0]), -down[0] / area);
    for (size_t k = 0; k < 3; k++) {
        Float3 normal = mesh->normals.items[3 * triangle + k];
        uint32_t group = builder->corner_groups[3 * triangle + k] = group_for(
            builder, mesh->triangles.items[triangle].at[k], (GroupKey){normal, uvs[k], area < 0});
        // The corner's chord stands for its angle.
        double weight = vec3_length(vec3_add(edges[k], edges[(k + 2) % 3]));
        Float3 *sum = &builder->groups.items[group].sum;
        *sum = float3_from(vec3_add_scaled(
            vec3_from(*sum), vec3_normalize(vec3_reject(tangent, vec3_from(normal))), weight));
    }
}

static uint32_t *groupless_new(size_t count) {
    return memset(memory_new(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

Float3 *mesh_tangents_new(const MeshMaterials *materials, const Mesh *mesh) {
    size_t corners = 3 * mesh->triangles.count;
    TangentBuilder builder = {.first_groups = groupless_new(mesh->points.count),
                              .corner_groups = groupless_new(corners)};
    ARRAY_RESERVE(builder.groups, mesh->points.count);
    for (size_t i = 0; i < mesh->triangles.count && mesh->uvs[0].count; i++) {
        const LayerMaterial *material = triangle_material(materials, mesh, i);
        if (normal_map_of(material) != MAP_COUNT)
            add_triangle(&builder, mesh, &material->source->maps[normal_map_of(material)], i);
    }
    for (size_t i = 0; i < builder.groups.count; i++)
        builder.groups.items[i].sum =
            float3_from(vec3_normalize(vec3_from(builder.groups.items[i].sum)));
    Float3 *tangents = memory_new(corners, sizeof *tangents);
    for (size_t i = 0; i < corners; i++)
        if (builder.corner_groups[i] != NO_GROUP)
            tangents[i] = builder.groups.items[builder.corner_groups[i]].sum;
    free(builder.groups.items);
    free(builder.first_groups);
    free(builder.corner_groups);
    return tangents;
}
