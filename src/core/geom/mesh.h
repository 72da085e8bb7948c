// Indexed triangle mesh as plain data, as a file or a generator gives it.
#pragma once

#include "core/base/memory.h"
#include "core/geom/triangle.h"

// Vertex indices, anticlockwise from outside.
typedef struct {
    uint32_t at[3];
} Triangle;

// Texture coordinates as in glTF: (0, 0) is an image's top left corner, and (1, 1) its bottom
// right.
typedef struct {
    float u, v;
} Uv;

enum { MAX_UV_SETS = 2 };

// Linear, from 0 to 1.
typedef struct {
    Float3 rgb;
    float alpha;
} VertexColor;

// A zeroed Mesh is empty. Vertices may repeat, and triangles may be degenerate or wound either way.
typedef struct {
    ARRAY(Vec3) points;
    ARRAY(Triangle) triangles;
    // For shading: none, or three for each triangle. Each is a unit vector, or zero if not given.
    ARRAY(Float3) normals;
    // These too have none, or three for each triangle.
    ARRAY(Uv) uvs[MAX_UV_SETS];
    ARRAY(VertexColor) colors;
    Indices materials; // none, or for each triangle an index among its file's materials
} Mesh;

static inline Facet facet_of(const Vec3 *points, Triangle triangle) {
    return (Facet){{points[triangle.at[0]], points[triangle.at[1]], points[triangle.at[2]]}};
}

static inline Facet mesh_facet(const Mesh *mesh, size_t triangle) {
    return facet_of(mesh->points.items, mesh->triangles.items[triangle]);
}

static inline Mesh mesh_copy(const Mesh *mesh) {
    Mesh copy = {0};
    ARRAY_APPEND(copy.points, mesh->points);
    ARRAY_APPEND(copy.triangles, mesh->triangles);
    ARRAY_APPEND(copy.normals, mesh->normals);
    for (int set = 0; set < MAX_UV_SETS; set++)
        ARRAY_APPEND(copy.uvs[set], mesh->uvs[set]);
    ARRAY_APPEND(copy.colors, mesh->colors);
    ARRAY_APPEND(copy.materials, mesh->materials);
    return copy;
}

static inline void mesh_free(Mesh *mesh) {
    free(mesh->points.items);
    free(mesh->triangles.items);
    free(mesh->normals.items);
    for (int set = 0; set < MAX_UV_SETS; set++)
        free(mesh->uvs[set].items);
    free(mesh->colors.items);
    free(mesh->materials.items);
    *mesh = (Mesh){0};
}
