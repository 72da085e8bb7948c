// One frame's scene as the kernels read it: instances, acceleration structures, lights and cameras.
// It is in floats, linear radiance and camera-relative coordinates, so precision is best near the
// camera.
#pragma once

#include "core/model/frame.h"
#include "render/accel/sphere_grid.h"
#include "render/accel/wide_bvh.h"
#include "render/base/ray_epsilon.h"
#include "render/scene/caustics.h"
#include "render/scene/half_bonds.h"
#include "render/scene/light_bvh.h"
#include "render/scene/lights.h"
#include "render/scene/render_scene.h"

enum { INSTANCES_PER_TASK = 2048 };

// An instance's transform over one time slice of the shutter interval, or over all of it if its
// motion is linear. A sphere's intersection needs only the first eight floats.
typedef struct {
    Float3 centre, velocity; // at the start of the slice; m per slice
    float half_x;            // negated if the kernels must apply its SliceSpin
    int32_t body;            // index into FrameScene.shadings; it rises with the body's id
    Float3 axis_x, axis_y;   // at the middle of the slice
    float half_y, half_z;
} InstanceTransform;

// Rotation within a time slice, at a steady rate, about a pivot that moves with the transform. The
// transform is that of the angle halfway through.
typedef struct {
    Float3 axis;
    Float3 arm; // from the pivot to the instance's centre, normal to the axis
    float turns, unused;
} SliceSpin;

typedef struct {
    Float3 velocity, spin;
} SampledTwist;

// Where a body is as the shutter opens, and as it closes.
typedef struct {
    Vec3 from, to;
} Chord;

// From frame_scene_add_time_sample until frame_scene_build; see time_samples.h.
typedef struct {
    ARRAY(View) views;
    ARRAY(double) times;        // the run's, s
    ARRAY(Pose) poses;          // by time sample, then by column; all zero where a body is absent
    ARRAY(SampledTwist) twists; // likewise, but set only for the plain bodies that are present
    size_t width;               // columns
    bool is_snapshot;           // see Frame
    // By id, if bodies have been selected. Otherwise each has a column, which is its id.
    Bytes is_sampled;
    Indices columns;
    ARRAY(Chord) chords; // of the plain bodies that are not sampled
} TimeSamples;

// An instance's handle is twice the index of its first transform, plus this if it has one per
// slice.
enum { HANDLE_SLICED = 1 };

typedef struct {
    Float3 color;
    // The inverse of its size, 1/m. For a model, the share of its file's colours that rules have
    // left.
    float pattern_scale;
    int32_t material, handle;
    int32_t kind; // see KIND_FIRST_MESH
    uint32_t id;  // the body's, stable across frames; an extra instance has its owner's
} InstanceShading;

// What is inside a glass instance; see media.h.
typedef struct {
    Float3 attenuation; // log2 of the transmittance of a metre
    float ior;
    float size;             // rises with its volume; 0 if it has no inside
    float margin;           // its share of the widest gap that counts as contact, m
    int32_t has_neighbours; // its AABB meets another glass instance's
    float unused;
} Medium;

// Stands for every shape that has no specialised kernel: all but spheres, boxes and planes.
#define SHAPE_GENERIC SHAPE_KINDS

// An Accel's BVHs. Planes are unbounded, and are in none.
enum { ACCEL_SPHERES, ACCEL_BOXES, ACCEL_GENERIC, ACCEL_BVHS };

static inline size_t accel_bvh_index(int32_t kind) {
    return kind == SHAPE_SPHERE ? ACCEL_SPHERES : kind == SHAPE_BOX ? ACCEL_BOXES : ACCEL_GENERIC;
}

// BVH over the spheres, the boxes or the generic shapes. The items' ids are handles.
typedef struct {
    Bvh binary;
    // The rest are only for ray streams. If there is a grid, the wide BVH has just what that leaves
    // out.
    SphereGrid grid;
    Bvh off_grid;
    WideBvh wide;
} ShapeBvh;

// Top-level acceleration structure, of either the opaque instances or the glass ones.
typedef struct {
    ShapeBvh bvhs[ACCEL_BVHS]; // see accel_bvh_index
    Indices planes;            // handles
    bool is_empty;
} Accel;

// The camera at one time.
typedef struct {
    Float3 position, forward;
    Float3 right, down; // one pixel: at distance 1, or in metres if it is orthographic
    float pixel_size;   // their length
    float lens_radius;  // in units of `pixel_size`
    float focus;        // m
    float unused;
} CameraData;

// Points whose dot product with the unit normal exceeds the offset are clipped.
typedef struct {
    Float3 normal;
    float offset;
    bool is_enabled;
} FrameClipPlane;

// The extra instances in one frame.
typedef struct {
    Frame frame;              // only its states: the plain bodies', and then the extra instances'
    ARRAY(Pose) poses;        // by extra instance
    ARRAY(Vec3) half_extents; // by extra instance
    ARRAY(RenderMesh) meshes; // by skin, and then by part of a surface
    bool deforms;             // some skin or surface deforms during the shutter interval
    ARRAY(Vec3) sampled_half_extents; // by time sample, then by extra instance
    ARRAY(Float3) nodes;              // all soft bodies' nodes, at each end of each motion segment
    struct FrameSurfaces *surfaces;
} ExtraPoses;

enum { MAX_SCREEN_GRIDS = 4 };

// A zeroed FrameScene is empty. Rebuilding it reuses its memory.
typedef struct {
    const RenderScene *render_scene;
    Vec3 origin; // of its coordinates, in the world
    // Set in the renderer's copy, if the frame uses them; see render/pilot.
    const struct PathGuide *guide;
    const struct RadianceCache *cache;
    RenderLights lights;
    Fog fog;
    FrameClipPlane cut;
    // One if static, two if linear, else one at each end of each slice.
    ALIGNED_ARRAY(CameraData) cameras;
    int camera_count;
    bool orthographic, has_aperture, has_motion;
    ALIGNED_ARRAY(InstanceShading) shadings;
    ALIGNED_ARRAY(InstanceTransform) transforms;
    ALIGNED_ARRAY(SliceSpin) spins; // by transform; set only for sliced instances
    HalfBonds bonds;
    Accel opaque, glass;
    struct BlendedSets *blended; // NULL unless the run may have such instances; see blending.h
    ALIGNED_ARRAY(Medium) media; // like `shadings`, but set only for glass
    float max_contact_margin;    // of those, m
    bool any_absorption;
    ScreenGrid grids[MAX_SCREEN_GRIDS];     // the camera's, and then the first few lights'
    CellRects cell_rects[MAX_SCREEN_GRIDS]; // scratch
    bool has_thin_bodies; // some visible instance could fall between pixel centres
    LightBvh light_bvh;   // only in path mode
    int emitter_count;
    Caustics caustics;
    ExtraPoses extra_poses;
    TimeSamples samples; // scratch
} FrameScene;

static inline const RenderMesh *frame_scene_mesh(const FrameScene *frame_scene, int32_t kind) {
    const ExtraInstances *extras = &frame_scene->render_scene->extras;
    size_t index = (size_t)(kind - KIND_FIRST_MESH);
    return index < extras->meshes.count
               ? &extras->meshes.items[index]
               : &frame_scene->extra_poses.meshes.items[index - extras->meshes.count];
}

// A skin or a surface counts as its bounding box.
static inline Shape instance_shape(const FrameScene *frame_scene, const BodyState *state) {
    const RenderScene *render_scene = frame_scene->render_scene;
    Shape shape = body_state_shape(state, &render_scene->model->bodies.items[state->id]);
    const ExtraInstance *extra = extras_find(&render_scene->extras, state->id);
    if (!extra)
        return shape;
    shape.half =
        frame_scene->extra_poses.half_extents.items[state->id - render_scene->extras.first];
    return extra->kind == EXTRA_INSTANCE_SKIN ? (Shape){SHAPE_BOX, shape.half} : shape;
}

// The radius that bounds a sphere and any halves of bonds.
static inline float sphere_reach(const FrameScene *frame_scene, uint32_t handle) {
    return frame_scene->bonds.count ? frame_scene->bonds.spheres.items[handle / 2].reach
                                    : fabsf(frame_scene->transforms.items[handle / 2].half_x);
}

static inline bool instance_is_link(const FrameScene *frame_scene, uint32_t id) {
    const ExtraInstance *extra = extras_find(&frame_scene->render_scene->extras, id);
    return extra && extra->kind == EXTRA_INSTANCE_LINK;
}

static inline bool pose_is_absent(Pose pose) {
    return quat_dot(pose.orientation, pose.orientation) == 0;
}

// A link's length and radius change during the shutter interval.
static inline Vec3 link_half_at_step(const FrameScene *frame_scene, uint32_t id, size_t step) {
    const ExtraInstances *extras = &frame_scene->render_scene->extras;
    return frame_scene->extra_poses.sampled_half_extents
        .items[step * extras->items.count + id - extras->first];
}

// For motion blur: before frame_scene_build, give the state at each end of the RenderScene's time
// slices, in order.
void frame_scene_add_time_sample(FrameScene *frame_scene, const RenderScene *render_scene,
                                 const View *view, const Frame *frame);

// `frame` decides which bodies exist, and their sizes and colours. The pool may be NULL.
void frame_scene_build(FrameScene *frame_scene, const RenderScene *render_scene, const View *view,
                       const Frame *frame, Pool *pool);

// The same FrameScene can be built from parts of a frame, so that a huge one is never in memory
// whole, unless there is motion blur, glass, a bond, an extra instance, or a fixed body that could
// make a room.
bool frame_scene_can_stream(const RenderScene *render_scene);
void frame_scene_stream_begin(FrameScene *frame_scene, const RenderScene *render_scene,
                              const View *view, size_t count);
// `part` has the states from number `first` on. Several threads may write at once.
void frame_scene_stream_write(FrameScene *frame_scene, const View *view, const Frame *part,
                              size_t first);
void frame_scene_stream_end(FrameScene *frame_scene, const View *view, Pool *pool);

void frame_scene_free(FrameScene *frame_scene);
