// A scene as plain data, as its file describes it. docs/scenes.md says what each key means.
//
// Metres, kilograms and seconds; colours are sRGB from 0 to 1. A pointer is NULL, and a number
// NaN, where an optional key was left out. The scene's arena owns all that is pointed to.
#pragma once

#include "base/memory.h"
#include "geom/shape.h"
#include "model/camera.h"
#include "model/look.h"
#include "model/material.h"

typedef struct {
    double duration;
    Rate fps;
} Timing;

typedef enum { SOLVER_SEQUENTIAL, SOLVER_SIMULTANEOUS, SOLVER_REPULSION, SOLVER_SHOCK } SolverKind;

// Indexed by SolverKind, and ended by NULL.
extern const char *const SOLVER_NAMES[];

typedef struct {
    Vec3 gravity;
    SolverKind solver;
    bool collisions, sleep;
    const Region *bounds;
} Physics;

// After loading, `material` is always set, whether it was named, written out or left out.
typedef struct {
    const char *name;
    const Material *material;
} MaterialChoice;

typedef struct {
    Vec3 axis;
    double degrees;
} Rotation;

typedef struct {
    double center, width;
    int row, rows;
} Opening;

typedef enum { GENERATOR_GRID, GENERATOR_WALL, GENERATOR_FILL, GENERATOR_EMITTER } GeneratorKind;

typedef struct {
    GeneratorKind type;
    LIST(Vec3) colors;
    // Grid
    Vec3 counts, spacing;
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
} Generator;

// One item of `bodies`: a body, or the pattern for a generated group.
typedef struct {
    const char *name;
    ShapeKind shape;
    double radius, mass;
    Vec3 size, position, velocity, spin;
    Rotation rotation;
    bool fixed;
    MaterialChoice choice;
    const Generator *generator;
} Entry;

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
    LIST(Entry) entries;
    LIST(Rule) rules;
    Camera camera;
    Sky sky;
    LIST(Light) lights;
    RenderSettings render;
    Arena arena;
} Scene;

// How many ticks follow frame 0.
static inline long scene_ticks(const Scene *scene) {
    return lround(scene->time.duration * scene->time.fps.frames / scene->time.fps.seconds);
}

static inline Rate scene_film_rate(const Scene *scene) {
    return scene->render.fps.frames ? scene->render.fps : scene->time.fps;
}

static inline bool entry_is_emitter(const Entry *entry) {
    return entry->generator && entry->generator->type == GENERATOR_EMITTER;
}

Shape entry_shape(const Entry *entry);
Pose entry_pose(const Entry *entry);
bool scene_has_glass(const Scene *scene);
void scene_free(Scene *scene);
