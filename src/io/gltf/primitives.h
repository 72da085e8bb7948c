// Writes a Mesh as glTF primitives: one for each of its materials.
#pragma once

#include "core/geom/mesh.h"
#include "io/gltf/glb.h"

typedef struct {
    uint32_t material; // as in Mesh.materials, or 0
    Indices corners;   // by vertex: a corner of the mesh's triangles that has its attributes
    cJSON *json;       // with no material yet
} Primitive;

typedef ARRAY(Primitive) Primitives;

// The mesh must have normals. Corners that agree in everything become one vertex.
Primitives primitives_write(Glb *glb, const Mesh *mesh);

// Adds the morph target that turns that mesh into one with other points and normals.
void primitives_add_target(Glb *glb, Primitives *primitives, const Mesh *rest,
                           const Mesh *deformed);

void primitives_free(Primitives *primitives);
