// Another program's run, as a scene names it.
#pragma once

#include "core/model/model.h"

enum {
    MAX_LABELS = 10000,     // distinct labels in a column
    MAX_TITLE_LINES = 1000, // above a header
    // A file may decompress to so many MB, plus the ratio times its own size. Arrays, and formats
    // with long windows, pack a regular run far more tightly than gzip packs any text of numbers.
    UNPACKED_MEGABYTES = 1024,
    MAX_COMPRESSION_RATIO = 2000,
    GZIP_TEXT_MEGABYTES = 256,
    MAX_GZIP_TEXT_RATIO = 200,
};

// In the trajectory's own unit.
#define MAX_TRAJECTORY_COORDINATE 1e30

typedef enum {
    FORMAT_UNSET = -1,
    FORMAT_LAMMPS,
    FORMAT_XYZ,
    FORMAT_CSV,
    FORMAT_NUMPY
} TrajectoryFormat;
typedef enum { ORDER_UNSET = -1, ORDER_WXYZ, ORDER_XYZW } QuaternionOrder;
typedef enum { AXIS_UNSET = -1, AXIS_X, AXIS_Y, AXIS_Z } Axis;

// Each is indexed by its enum, and NULL-terminated.
extern const char *const FORMAT_NAMES[], *const ORDER_NAMES[], *const AXIS_NAMES[];

typedef struct Trajectory {
    const char *file, *columns, *topology;
    TrajectoryFormat format;
    QuaternionOrder quaternion;
    Axis up, flat;
    NumberOrName radius; // a name is a list such as "1=0.5,2=0.8"
    double timestep, scale, floor;
    const Aabb3d *periodic;
    MaterialChoice choice;
    LIST(Material) types;
    LIST(BodyDesc) planes;
    LIST(BodyDesc)
    meshes; // each pair of a file and a type, which is its `name`, in the mesh column
} Trajectory;

// If a run has types, they are its first value column, which has this name.
#define TYPE_COLUMN "type"

// The finding that the mesh column's files were taken to be in another unit.
#define MESH_SCALE_TOPIC "mesh_scale"

// The list is empty if there are none.
const TextList *model_types(const Model *model);
