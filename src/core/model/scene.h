// A scene as plain data, as its file describes it.
//
// Metres, kilograms and seconds; colours are sRGB from 0 to 1. A pointer is NULL, and a number
// NaN, where an optional key was omitted. The scene's arena owns all that is pointed to.
#pragma once

#include "core/base/memory.h"
#include "core/geom/shape.h"
#include "core/model/camera.h"
#include "core/model/drive.h"
#include "core/model/house.h"
#include "core/model/joint.h"
#include "core/model/material.h"
#include "core/model/mesh_material.h"
#include "core/model/overlay.h"
#include "core/model/render_desc.h"

typedef struct {
    double duration;
    Rate fps;
} Timing;

typedef enum { SOLVER_SEQUENTIAL, SOLVER_SIMULTANEOUS, SOLVER_REPULSION, SOLVER_SHOCK } SolverKind;

// Indexed by SolverKind, and NULL-terminated.
extern const char *const SOLVER_NAMES[];

typedef enum { PHYSICS_NORMAL, PHYSICS_DRAFT } PhysicsQuality;

typedef struct {
    Vec3 gravity;
    SolverKind solver;
    PhysicsQuality quality;
    bool collisions, sleep;
    const Aabb3d *bounds;
} Physics;

typedef struct {
    double center, width;
    int row, rows;
} Opening;

typedef enum {
    GENERATOR_GRID,
    GENERATOR_WALL,
    GENERATOR_FILL,
    GENERATOR_EMITTER,
    GENERATOR_HOUSE,
} GeneratorKind;

typedef struct {
    GeneratorKind type;
    LIST(Vec3) colors;
    // Grid
    Vec3 counts, spacing;
    bool stagger_rows;
    // Wall
    double length, gap, taper;
    int rows;
    bool stagger;
    LIST(Opening) openings;
    // Fill and emitter
    int count, seed;
    double smallest;
    // Fill
    Vec3 min, max;
    double speed;
    // Emitter
    double rate, start, nozzle, spread;
    HouseDesc house;
} Generator;

typedef struct {
    double young, poisson, damping, strain_limit;
    int resolution;
} SoftBodyParams;

typedef struct Fracture {
    int pieces, seed;
    double strength; // Pa, in place of the material's
} Fracture;

static inline bool shape_can_break(ShapeKind kind) {
    return kind == SHAPE_BOX || kind == SHAPE_HULL || kind == SHAPE_CYLINDER ||
           kind == SHAPE_SPHERE;
}

// One item of `bodies`: a body, or the template for a generated group. Also a part of a body.
typedef struct BodyDesc {
    const char *name;
    ShapeKind shape;
    bool fixed;
    bool is_ghost; // it collides with nothing
    double radius, outlet_radius, height, thickness, mass;
    Vec3 size, scale, position, velocity, spin;
    Rotation rotation;
    const Drive *drive;
    Vec3 surface_velocity; // that friction sees, in world axes, m/s
    const char *file;
    LIST(Vec3) points; // a hull's, unless it has a file
    // In the body's local frame. They make up a compound; on any other shape they are only drawn.
    LIST(struct BodyDesc) parts;
    const SoftBodyParams *soft;
    const Fracture *fracture;
    MaterialChoice choice;
    // Its file's, by Mesh.materials. If there are any, it is drawn in them and in its vertex
    // colours; there are none if it has a `material`, or if the file has no look of its own.
    LIST(const MeshMaterial) mesh_materials;
    const Generator *generator;
    uint32_t house; // if it is a component of one, 1 more than that item's index; otherwise 0
    const struct ShapeData *shape_data; // once the scene is complete, if its shape needs one
} BodyDesc;

typedef struct {
    Vec3 toward, by;
} ColorChange;

typedef struct {
    double toward, by;
} RadiusChange;

typedef enum { ON_COLLISION, ON_QUIET, ON_TOUCH } Trigger;

typedef struct {
    Trigger on;
    int ticks;
    const ColorChange *color;
    const RadiusChange *radius;
} Rule;

typedef struct {
    int version;
    Timing time;
    Physics physics;
    LIST(Material) materials;
    LIST(BodyDesc) body_descs;
    LIST(JointDesc) joints;
    Sling *sling;
    LIST(Rule) rules;
    const char *script;
    int script_seed;
    const struct Trajectory *trajectory;
    const struct Display *display;
    const struct UnitNames *units;
    Camera camera;
    Sky sky;
    LIST(Light) lights;
    RenderSettings render;
    Overlay overlay;
    LIST(struct ShotDesc) shots;
    Arena arena;
    const struct OverrideLog *override_log; // what each --set did; NULL if there was none
    ARRAY(struct ShapeData *) owned_shape_data;
} Scene;

// How many ticks follow frame 0.
static inline long scene_ticks(const Scene *scene) {
    return lround(scene->time.duration * scene->time.fps.frames / scene->time.fps.seconds);
}

static inline Rate scene_movie_rate(const Scene *scene) {
    return scene->render.fps.frames ? scene->render.fps : scene->time.fps;
}

// A data pass shows only the scene's own bodies.
static inline bool scene_has_studio(const Scene *scene) {
    return scene->sky.type == SKY_STUDIO && scene->render.pass == PASS_COLOR;
}

static inline bool body_desc_is_emitter(const BodyDesc *desc) {
    return desc->generator && desc->generator->type == GENERATOR_EMITTER;
}

static inline bool body_desc_is_house(const BodyDesc *desc) {
    return desc->generator && desc->generator->type == GENERATOR_HOUSE;
}

// The index of the item of the file's `bodies` that a BodyDesc stands for: its own, or its house's.
static inline uint32_t scene_item_of(const Scene *scene, uint32_t desc_index) {
    uint32_t house = scene->body_descs.items[desc_index].house;
    return house ? house - 1 : desc_index;
}

// Whether nothing can push it. It may still be driven.
static inline bool body_desc_is_fixed(const BodyDesc *desc) {
    return desc->fixed || desc->drive || desc->shape == SHAPE_PLANE;
}

// From end to end, for a capsule, a cylinder or a cone.
static inline double body_desc_height(const BodyDesc *desc) {
    return number_or(desc->height, desc->radius * (desc->shape == SHAPE_CAPSULE ? 4 : 2));
}

Shape body_desc_shape(const BodyDesc *desc);

// The pose of its origin as described, and that of its centre of mass.
Pose body_desc_pose(const BodyDesc *desc);
Pose body_desc_com_pose(const BodyDesc *desc);

// Of one of its bodies, which a generator may have made smaller.
double body_desc_mass(const BodyDesc *desc, Shape shape);

// Names the first thing, if any, that the level-set methods, `repulsion` and `shock`, cannot
// handle.
bool scene_find_level_set_misfit(const Scene *scene, char *feature, size_t size);

// If so, its model is complete only once it has been simulated.
bool scene_can_break(const Scene *scene);

bool scene_has_glass(const Scene *scene);
void scene_free(Scene *scene);
