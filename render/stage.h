// One frame, arranged for the kernels: floats in linear light, with the camera at the origin, so
// that precision is best where things are seen best.
#pragma once

#include "geom/bvh.h"
#include "render/view.h"

// Rounding in a ray test is a few parts in 10^7 of the coordinates that go into it. Boxes are
// widened, and new rays start clear of their surface, by this share of those coordinates.
#define STAGE_ROUNDING 1e-6f

// `body` is an index into Stage.surfaces, which rises with the body's id.
typedef struct {
    Float3 centre;
    float radius;
    int32_t body;
} StageSphere;

// A box's or a plane's pose.
typedef struct {
    Float3 centre, axes[3];
} StagePose;

typedef struct {
    StagePose pose;
    Float3 half;
    int32_t body;
} StageSolid;

typedef struct {
    ShapeKind kind;
    StagePose pose;
    Float3 half, color, pattern_color;
    float specular, shininess, reflect;
    float bevel;           // m
    float squares_a_metre; // of the checker; 0 if there is none
} Surface;

typedef struct {
    LightKind kind;
    Float3 toward;      // a sun's unit direction, or a point light's position
    Float3 color;       // times its intensity
    bool passes_planes; // so that no wall or ceiling can shut out a default sun
} StageLight;

typedef struct {
    int width, height, grid, depth; // `grid` is the samples along a pixel's side
    bool transparent;
    Float3 forward, right, down; // the last two span one pixel, at distance 1
    float sample_angle;          // between neighbouring samples, rad
    Float3 sky, up, horizon, zenith;
    bool has_backdrop;
    float haze_per_metre; // in halvings
} StageSettings;

// A zeroed Stage is empty. Setting it again reuses its memory.
typedef struct {
    StageSettings settings;
    ARRAY(StageLight) lights;
    ARRAY(Surface) surfaces;
    ARRAY(StageSphere) spheres; // in the order of sphere_tree's items
    ARRAY(StageSolid) boxes;    // in the order of box_tree's items
    ARRAY(StageSolid) planes;
    Bvh sphere_tree, box_tree;
} Stage;

void stage_set(Stage *stage, const Scene *scene, const View *view, const Cast *cast,
               const Frame *frame);
void stage_free(Stage *stage);
