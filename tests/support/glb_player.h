// Reads a .glb file and plays its animation as the glTF specification says, for checking exports.
#pragma once

#include "core/math/quat.h"
#include "io/json/json.h"

typedef struct {
    Bytes file;
    cJSON *json;
    const uint8_t *binary;
} GlbFile;

// Fails the test unless the chunks add up, every accessor lies in the file, and times rise.
GlbFile glb_file_read(const char *path);
void glb_file_free(GlbFile *glb);

// A path is keys and indices with slashes between. These give NULL and NaN if it is not there.
PRINTF_LIKE(2) const cJSON *json_at(const cJSON *json, const char *path, ...);
#define json_number_at(...) cJSON_GetNumberValue(json_at(__VA_ARGS__))
#define json_index_at(...) ((int)json_number_at(__VA_ARGS__))

int glb_node_named(const GlbFile *glb, const char *name);

// How many keys animate the node's property; NULL counts all its properties.
int glb_key_count(const GlbFile *glb, int node, const char *property);

// In the scene's axes.
Pose glb_pose_at(const GlbFile *glb, int node, double time);

// The node's own.
Vec3 glb_scale_at(const GlbFile *glb, int node, double time);

// Of its mesh's morphed vertices, in the scene's axes.
typedef struct {
    Vec3 min, max;
} GlbBounds;

GlbBounds glb_bounds_at(const GlbFile *glb, int node, double time);

// The material of its mesh's first primitive.
const cJSON *glb_material_of(const GlbFile *glb, int node);

// The file that a textureInfo shows. It borrows the bytes.
Bytes glb_texture_file(const GlbFile *glb, const cJSON *info);

const float *glb_floats(const GlbFile *glb, int accessor, int *elements);
