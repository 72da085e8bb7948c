// Writes small glTF models, and images for their maps. It needs a scratch folder.
#pragma once

#include "core/geom/mesh.h"
#include "tests/support/drawing.h"

// It faces along right x up, which run from its centre to its sides.
typedef struct {
    Vec3 centre, right, up;
    int material;
    Uv top_left, bottom_right; // both zero for the whole image
    const VertexColor *colors; // of its left and right sides, or NULL
} Quad;

// Two metres wide, facing +z.
#define FRONT_QUAD(...)                                                                            \
    { .right = {1, 0, 0}, .up = {0, 1, 0}, __VA_ARGS__ }

// `materials` is the inside of glTF's list, from json_text. Textures 0 and 1 are a.png and b.png;
// 2, 3 and 4 are a.png clamped, mirrored and unsmoothed. The second UV set is the first,
// transposed.
void write_model(const char *path, const Quad *quads, size_t count, char *materials);

// A quad that fills FRONT_VIEW.
void write_panel(const char *path, char *material);

// For a material that is pure Lambert.
#define MATTE "'extensions': {'KHR_materials_specular': {'specularFactor': 0}}"
#define PBR(keys) "'pbrMetallicRoughness': {'metallicFactor': 0, " keys "}, " MATTE

#define FRONT_VIEW                                                                                 \
    "'camera': {'projection': 'orthographic', 'view_height': 2, 'position': [0, 0, 9], "           \
    "'look_at': [0, 0, 0]}"
#define MODEL(file) "{'name': 'model', 'shape': 'mesh', 'fixed': true, 'file': '" file "'}"

// The stored values of RGBA, from 0 to 1, at a pixel's centre.
typedef VertexColor MapFunction(double u, double v);

void write_rgba(const char *path, int width, int height, MapFunction *function);
