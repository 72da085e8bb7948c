// One frame, arranged for the kernels: floats in linear light, with the camera at the origin, so
// that precision is best where things are seen best.
#pragma once

#include "core/model/frame.h"
#include "render/accel/wide_bvh.h"
#include "render/scene/lights.h"
#include "render/scene/render_scene.h"

// Rounding in a ray test is a few parts in 10^7 of the coordinates that go into it. Boxes are
// widened, and new rays start clear of their surface, by this share of those coordinates.
#define STAGE_ROUNDING 1e-6f

enum { STAGE_BODIES_PER_TASK = 2048 };

// Where a body is during one slice of the shutter's time, or all of it if its path is straight
// enough. A sphere's hit needs only the first half.
typedef struct {
    Float3 centre, drift; // at the start, and how far it goes in a slice
    float half_x;
    int32_t body;          // an index into FrameScene.surfaces, which rises with the body's id
    Float3 axis_x, axis_y; // at the middle
    float half_y, half_z;
} Placing;

// A body's handle is twice the index of its first Placing, plus this if it has one for each slice.
enum { HANDLE_SLICED = 1 };

typedef struct {
    Float3 color;
    float pattern_scale; // the inverse of its size, 1/m
    int32_t finish, handle;
    int32_t kind; // a ShapeKind, or from KIND_FIRST_CARVED
    uint32_t id;  // in the run's cast, so it lasts from frame to frame; a prop has its owner's
} Surface;

// Stands for every shape but spheres, boxes and planes.
#define SHAPE_SUNDRY SHAPE_KINDS

enum { TREE_OF_SUNDRIES = SHAPE_PLANE, TREES };

static inline size_t tree_of(int32_t kind) {
    return kind < SHAPE_PLANE ? (size_t)kind : TREE_OF_SUNDRIES;
}

// The spheres, the boxes or the sundries. The items' ids are handles.
typedef struct {
    Bvh binary;
    WideTree wide; // only in path mode
} Tree;

// Bodies that treat a shadow ray alike.
typedef struct {
    Tree trees[TREES]; // see tree_of
    Indices planes;    // handles
    bool is_empty;
} Troupe;

// The camera at one moment.
typedef struct {
    Float3 position, forward;
    Float3 right, down; // one pixel: at distance 1, or in metres if it is orthographic
    float pixel;        // their length
    float blur;         // the lens's radius, over `pixel`
    float focus;        // m
    float unused;
} Lens;

// Points whose dot product with the unit normal exceeds the offset are cut away.
typedef struct {
    Float3 normal;
    float offset;
    bool is_made;
} StagedCut;

// The props in one frame.
typedef struct {
    Frame frame;               // only its states: those of the plain bodies, and then of the props
    ARRAY(Pose) poses;         // by prop
    ARRAY(Vec3) halves;        // by prop
    ARRAY(Carving) carvings;   // by skin
    bool wobbles;              // some skin changes its shape while the shutter is open
    ARRAY(Vec3) moment_halves; // for each moment, for each prop
    ARRAY(Float3) nodes;       // a frame's, at each end of each stretch
} Posing;

enum { MAX_CURTAINS = 4 };

// A zeroed FrameScene is empty. Setting it again reuses its memory.
typedef struct {
    const RenderScene *render_scene;
    Lamps lamps;
    Haze haze;
    StagedCut cut;
    RECORDS(Lens) lenses; // one; two if it moves straight; else one at each end of each slice
    int lens_count;
    bool orthographic, has_aperture, anything_moves;
    RECORDS(Surface) surfaces;
    RECORDS(Placing) placings;
    Troupe solid, glass;
    Curtain curtains[MAX_CURTAINS];      // the camera's, and then the first few lamps'
    Footprints footprints[MAX_CURTAINS]; // scratch
    bool has_thin_bodies; // some in the picture could slip between the pixels' centres
    Lots glowing;         // of the surfaces, by the light that each gives; only in path mode
    int glowing_count;
    Bytes courses; // scratch
    Posing posing;
    // From stage_add_moment, until frame_scene_build.
    ARRAY(View) views;
    ARRAY(Pose) poses; // for each moment, for each of the cast; all zero where a body is absent
} FrameScene;

static inline const Carving *stage_carving(const FrameScene *stage, int32_t kind) {
    const Props *props = &stage->render_scene->props;
    size_t number = (size_t)(kind - KIND_FIRST_CARVED);
    return number < props->carvings.count
               ? &props->carvings.items[number]
               : &stage->posing.carvings.items[number - props->carvings.count];
}

// For motion blur: before frame_scene_build, give the moments at the ends of the scenery's slices,
// in order.
void stage_add_moment(FrameScene *stage, const RenderScene *render_scene, const View *view,
                      const Frame *frame);

// The frame's own moment decides which bodies there are, and their sizes and colours. The pool
// may be NULL.
void frame_scene_build(FrameScene *stage, const RenderScene *render_scene, const View *view,
                       const Frame *frame, Pool *pool);

void frame_scene_free(FrameScene *stage);
