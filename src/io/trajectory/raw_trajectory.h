// A trajectory that has been read and checked, but not yet interpreted.
//
// Keyframes begin with every body, and much that is assumed depends on the whole run, yet a pipe
// can be read only once. So the text is first turned into rows of numbers in a scratch file, and
// memory holds only a little for each body and each snapshot.
#pragma once

#include "core/base/hash.h"
#include "core/model/assets.h"
#include "core/model/cell.h"
#include "io/trajectory/columns.h"
#include "io/trajectory/connectivity.h"
#include "io/trajectory/intern.h"
#include "io/trajectory/line_reader.h"
#include "io/trajectory/row_store.h"

// Rows of one snapshot that follow each other in a file. A table that lists one body's whole
// path after another's has a block for each row.
typedef struct {
    double time, step; // NaN if not known
    uint64_t first_row;
    long line; // in arrays, the frame, counted from 0
    uint32_t rows, cell, file;
    uint32_t bodies_before; // how many had been met
} RowBlock;

typedef struct {
    uint32_t next; // the body after it in the file's order, counted from 1
    // These are noted only if a column gives shapes or meshes, or says what is fixed.
    uint32_t rows;
    bool moves;
} RawBody;

typedef enum { EXTRA_EMPTY, EXTRA_NUMBERS, EXTRA_WORDS, EXTRA_TOO_VARIED } ExtraKind;

typedef struct {
    char *name; // its heading's
    size_t slot;
    ExtraKind kind;
    Interner words; // a row holds the index of one
} ExtraColumn;

static inline bool extra_is_kept(const ExtraColumn *extra) {
    return extra->kind == EXTRA_NUMBERS || (extra->kind == EXTRA_WORDS && extra->words.names.count);
}

typedef struct {
    char *name; // for messages
    TextList files;
    TrajectoryFormat format;
    uint32_t first_body; // in the file's order, counted from 1
    Columns columns;     // of all snapshots together
    size_t slot[ROLES];  // where in a row each role is, or 0; a row starts with its body's index
    ARRAY(ExtraColumn) extras;
    RowStore store;
    ARRAY(RowBlock) blocks; // at last, in the order of time
    Indices snapshots;      // where each begins among those, and last their count
    ARRAY(Cell) cells;
    Interner ids, types;
    ARRAY(RawBody) bodies; // by id; there are more ids if some were only in a snapshot that was cut
    Indices last_seen;     // by id: the latest block that it was in, counted from 1
    ARRAY(double) first_rows; // each body's
    Hash rows_hash;           // a sum, so their order does not count
    Aabb3d centres;
    double rescaling;                             // of lengths, as they leave the store
    double max_color;                             // of r, g and b
    double max_angle;                             // of rolls, pitches and yaws that have no unit
    bool halves_ellipsoids, reorders_quaternions; // as rows leave the store
    bool is_wide;                                 // a line of its table holds a whole snapshot
    bool truncated;
    double length_scale;    // from the file's lengths to the run's
    uint64_t periodic_axes; // bits like a cell's wraps, but set even if the positions are unwrapped
    bool lacks_origin;      // the file gives a cell's edges, but not where it lies
    bool moved_origin;      // so that was inferred
    bool counts_frames;     // its steps are numbers of frames, not of integration steps
    bool assumed_masses, assumed_radii; // it is an export of a run in which they were assumed
    uint64_t resampled_rows;
    const char *layout; // the standard that a table with no header was taken to follow, or NULL
    // Symbols of the units that the file states, or NULL.
    const char *time_unit, *length_unit;
    bool has_speed_unit; // velocities are in that length over that time, or over seconds
    // Only arrays give these.
    RawConnectivity connectivity;
    Assets embedded;     // models that the mesh column may name; only their names and contents
    char *source_format; // what the arrays were converted from, or NULL
    Axis up;
    bool has_table_rows;      // each row has a time of its own
    bool has_float_positions; // they were saved in single precision
    bool keeps_rows;          // a body that is absent keeps its row, so rows serve as ids
    // Only a topology gives these: for each body, the values of its rows' last slots.
    ARRAY(double) constants;
    size_t constant_slots;
} RawTrajectory;

// A degenerate cell, or one that is left too small for a double, cannot wrap.
static inline void cell_scale(Cell *cell, double factor) {
    cell->origin = vec3_scale(cell->origin, factor);
    for (int edge = 0; edge < 3; edge++)
        cell->edges[edge] = vec3_scale(cell->edges[edge], factor);
    cell->wraps = cell_valid_wraps(cell);
}

// An empty field, or a role that has no column, gives NaN.
static inline double raw_get(const RawTrajectory *raw, const double *row, Role role) {
    return raw->slot[role] ? row[raw->slot[role]] : NAN;
}

static inline Vec3 raw_get_vector(const RawTrajectory *raw, const double *row, Role first) {
    return (Vec3){raw_get(raw, row, first), raw_get(raw, row, first + 1),
                  raw_get(raw, row, first + 2)};
}

// Whether no column could give another shape.
static inline bool raw_has_only_spheres(const RawTrajectory *raw) {
    const size_t *slot = raw->slot;
    return !(slot[ROLE_SHAPE] | slot[ROLE_SX] | slot[ROLE_SY] | slot[ROLE_SZ] | slot[ROLE_EX] |
             slot[ROLE_EY] | slot[ROLE_EZ]);
}

// A stored row has its position right after its body's index.
static inline Vec3 row_position(const double *row) { return (Vec3){row[1], row[2], row[3]}; }

static inline const double *raw_first_row(const RawTrajectory *raw, size_t body) {
    return raw->first_rows.items + body * raw->store.width;
}

static inline size_t raw_snapshot_count(const RawTrajectory *raw) {
    return raw->snapshots.count - 1;
}

static inline const RowBlock *raw_first_block(const RawTrajectory *raw, size_t snapshot) {
    return &raw->blocks.items[raw->snapshots.items[snapshot]];
}

static inline const char *raw_file_name(const RawTrajectory *raw, const RowBlock *block) {
    return raw->files.count > 1 ? raw->files.items[block->file] : raw->name;
}

typedef struct {
    char text[40];
} RawPlace;

// What follows a file's name in a message: ":12" for a line, or ", frame 12".
RawPlace raw_place(const RawTrajectory *raw, long line);

// Each path may be a pattern with a *. `first`, if it is not NULL, is the first path, open already.
// Free the raw trajectory even on failure.
bool raw_trajectory_read(RawTrajectory *raw, const char *const *paths, size_t path_count,
                         LineReader *first, const Trajectory *options, int threads,
                         const Progress *progress, Error *error);
void raw_trajectory_free(RawTrajectory *raw);

// Puts the constants into rows.
void raw_fill_constants(const RawTrajectory *raw, double *rows, size_t count);

// Frees the ids and all else that is kept for each body. Snapshots can still be loaded.
void raw_drop_bodies(RawTrajectory *raw);

// The slot of the extra column of numbers with this name, or 0.
size_t raw_extra_slot(const RawTrajectory *raw, const char *name);

// The files that the mesh column names; a row holds the index of one. NULL if there are none.
const Interner *raw_mesh_files(const RawTrajectory *raw);

// Each corrects how columns were read. Call it at most once.
void raw_halve_ellipsoids(RawTrajectory *raw);
void raw_reorder_quaternions(RawTrajectory *raw);

// A quaternion that was read in one order, in the other.
Quat quaternion_reordered(Quat read, QuaternionOrder other);

// Changes the unit of length. Call it at most once.
void raw_rescale(RawTrajectory *raw, double factor);

uint32_t raw_row_count(const RawTrajectory *raw, size_t snapshot);

typedef ARRAY(double) RawRows;

// One snapshot's, in the file's order.
bool raw_load_snapshot(const RawTrajectory *raw, size_t snapshot, RawRows *rows, Error *error);

// Some of a block's, from its row number `first`.
bool raw_load_rows(const RawTrajectory *raw, const RowBlock *block, size_t first, size_t count,
                   double *rows, Error *error);
