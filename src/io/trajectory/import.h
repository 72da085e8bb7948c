// Trajectory import: from parsed rows to a run, with its bodies in order, its clock, and defaults
// for what the file leaves out.
#pragma once

#include "core/base/pool.h"
#include "core/model/elements.h"
#include "core/model/frame.h"
#include "io/trajectory/periodic.h"
#include "io/trajectory/row_check.h"

// What a few snapshots suggest.
typedef struct {
    double radius;     // for spheres that have none
    double atom_scale; // from an element's radius to the run's lengths
    bool is_inverted;  // up is -y, as in a camera's axes
    Axis up;
    const char *up_reason;
    Axis flat;              // the one axis that all spheres share a coordinate on, if any
    double floor;           // the height of a ground that would suit the run, or NaN
    bool has_non_spheres;   // bodies that are not spheres
    bool has_non_particles; // nor ellipsoids
    bool is_robot;          // it is a log of a robot or a vehicle
} ImportDefaults;

typedef struct {
    ARRAY(double) times; // by snapshot, rising
    double rate;         // snapshots a second, on average
    bool is_real;        // the times are the run's own, and not just playback times
    bool has_steps;
    size_t restarts;
    const char *unit; // of real times, or NULL if the file does not state it
    // If the times are not real, the file's step or frame is count_start + count_rate * time.
    double count_start, count_rate;
    double epoch, epoch_unit; // if the file has timestamps: the first, and its unit, s; or 0
} RunClock;

// The finding that the models came with the run, and are not files.
#define EMBEDDED_MODELS_TOPIC "models"

// The bodies that the mesh column gives a form.
typedef struct {
    ARRAY(Shape) shapes; // by file, in the file's unit; with no data for a word such as "none"
    double scale;        // that is assumed, or 1
    Interner entries;    // each pair of a file and a type that some body has
} ImportMeshes;

// A zeroed Import is empty.
typedef struct Import {
    RawTrajectory raw;
    Indices order,
        ranks; // from a body's place in the run to its index in the raw trajectory, and back
    Indices type_ranks;       // by the types' names
    ARRAY(double) type_radii; // NaN where none is given
    double radius;            // given for all spheres, or NaN
    bool is_sized;            // by the user, or by element
    bool has_elements;
    bool has_false_elements;  // its types are beads whose names resemble elements' symbols
    const Element **elements; // by type; NULL for one that is not an element
    ImageColumns image_columns;
    size_t momenta; // the slot of ASE's three momenta, if they are to give the velocities; or 0
    ImportMeshes meshes;
    RunClock clock;
    ImportDefaults defaults;
    uint32_t first_entry; // those before it are the scene's own
} Import;

// Once the raw trajectory is read.
bool import_interpret(Import *import, const Trajectory *options, const Progress *progress,
                      Error *error);
// After that, once `meshes.shapes` is filled.
void import_meshes_prepare(Import *import);
// Last. `up` is what the scene shows to be up, if it does. `wears_meshes` says that it gives some.
bool import_defaults_infer(Import *import, Axis up, bool wears_meshes, Error *error);
void import_free(Import *import);

// Steps of import_interpret.
void import_warnings_report(const RawTrajectory *raw, const Trajectory *options,
                            const Progress *progress);
bool import_settle_ellipsoids(RawTrajectory *raw, const Trajectory *options, Error *error);
bool run_clock_read(RunClock *clock, const RawTrajectory *raw, const Trajectory *options,
                    const Progress *progress, Error *error);

// Whether the converter read it from a format for molecules or particles.
bool import_is_molecular(const Import *import);

// NULL unless the body is an atom.
static inline const Element *import_element(const Import *import, const double *row) {
    double type = import->has_elements ? raw_get(&import->raw, row, ROLE_TYPE) : NAN;
    return isnan(type) ? NULL : import->elements[(uint32_t)type];
}

// A sphere's: the one given, or else the file's, or else the default.
static inline double import_radius(const Import *import, const double *row) {
    const RawTrajectory *raw = &import->raw;
    double type = raw_get(raw, row, ROLE_TYPE);
    double given = isnan(type) ? import->radius : import->type_radii.items[(uint32_t)type];
    double radius = number_or(given, raw_get(raw, row, ROLE_RADIUS));
    if (!isnan(radius))
        return radius;
    const Element *element = import_element(import, row);
    return number_or(shape_radius(row_shape(raw, row)),
                     element ? element->radius * import->defaults.atom_scale
                             : import->defaults.radius);
}

// It has no data unless the body has a mesh.
Shape import_mesh_shape(const Import *import, const double *row);

// The place in `meshes.entries` of a body that has a mesh. It is added if it is new.
uint32_t import_mesh_entry(Import *import, const double *row);

typedef struct {
    size_t file;
    const char *type; // may be NULL
} MeshEntry;

MeshEntry import_mesh_entry_at(const Import *import, size_t index);

static inline Shape import_shape(const Import *import, const double *row) {
    Shape mesh = import->meshes.shapes.count ? import_mesh_shape(import, row) : (Shape){0};
    if (mesh.shape_data)
        return mesh;
    if (raw_has_only_spheres(&import->raw))
        return shape_sphere(import_radius(import, row));
    Shape shape = row_any_shape(&import->raw, row);
    return shape.kind == SHAPE_SPHERE ? shape_sphere(import_radius(import, row)) : shape;
}

// Appends the bodies and their value columns. Their entries are counted from `first_entry`: one for
// bodies of no type, one for each type, one for each of `meshes.entries`, and one for each plane.
bool import_add_bodies(Import *import, uint32_t first_entry, Model *model, Error *error);

// Appends what was understood and what was assumed. `given` is before any default was added to it.
void import_report_add(const Import *import, const Trajectory *given, const Scene *scene,
                       Model *model);

// Of all that the files say, however they were saved, and in whatever order their rows are.
Hash import_hash(const Import *import);

enum { IMPORT_PART_BODIES = 2048 };

// It takes a keyframe in parts of so many states. The last may have fewer, and has the crossings.
typedef struct {
    bool (*take)(void *context, const Frame *part, bool is_last, Error *error);
    void *context;
} FrameSink;

// Gives each keyframe in turn, on any of the pool's threads. `fixed` has the states of the scene's
// own bodies at time 0.
bool import_to_keyframes(const Import *import, const Scene *scene, const Model *model,
                         const Frame *fixed, Pool *pool, FrameSink sink, Error *error);
