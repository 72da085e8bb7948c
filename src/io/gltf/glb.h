// Writes a binary glTF 2.0 file with one scene and one animation.
//
// Each object is printed as it is added, since a tree takes ten times the memory of its text, and
// binary data waits in a scratch file. A failure is kept until glb_check or glb_save reports it.
#pragma once

#include "core/base/output_file.h"
#include "io/gltf/hash_index.h"
#include "io/json/json.h"

// Its header has 32 bits for its length.
#define GLB_MAX_BYTES UINT32_MAX

typedef enum {
    GLTF_NODES,
    GLTF_CAMERAS,
    GLTF_MESHES,
    GLTF_MATERIALS,
    GLTF_TEXTURES,
    GLTF_IMAGES,
    GLTF_SAMPLERS,
    GLTF_ACCESSORS,
    GLTF_BUFFER_VIEWS,
    GLTF_LIGHTS,
    GLTF_CHANNELS,
    GLTF_ANIMATION_SAMPLERS,
    GLTF_LISTS
} GltfList;

typedef struct {
    const char *name; // for messages
    struct {
        Bytes text;
        uint32_t count;
    } lists[GLTF_LISTS];
    StringList extensions;
    HashIndex shared;
    OutputFile binary;
    size_t binary_size;
    size_t keys_start; // of the keys at the end of the binary data, which share one buffer view
    bool has_failed;
    Error failure;
} Glb;

// Free it even on failure.
bool glb_begin(Glb *glb, const char *name, Error *error);
void glb_free(Glb *glb);

// Deletes the object, and returns its index in the list.
uint32_t glb_add(Glb *glb, GltfList list, cJSON *object);

// The same, but an object that was added before in this way is not repeated.
uint32_t glb_add_shared(Glb *glb, GltfList list, cJSON *object);

// Adds an empty extension to the object, and returns it. The name must outlive the file.
cJSON *glb_extend(Glb *glb, cJSON *object, const char *extension);

typedef enum {
    ACCESSOR_ATTRIBUTE,
    ACCESSOR_POSITIONS, // an attribute that states its bounds
    ACCESSOR_TIMES,
    ACCESSOR_KEYS,
} AccessorUse;

// These return an accessor, which equal data shares. An element has from 1 to 4 floats.
uint32_t glb_add_floats(Glb *glb, AccessorUse use, const float *values, size_t elements,
                        size_t floats_each);
uint32_t glb_add_indices(Glb *glb, const Indices *indices, size_t vertices);

// The content of a PNG or JPEG file. Returns an image.
uint32_t glb_add_image(Glb *glb, const Bytes *content, bool is_jpeg);

// About how long the file would be now, bytes.
size_t glb_size(const Glb *glb);

// Fails if a write has, or if the file has grown past GLB_MAX_BYTES.
bool glb_check(const Glb *glb, Error *error);

// `scene` is the scene's object, which it deletes.
bool glb_save(Glb *glb, const char *generator, cJSON *scene, OutputFile *file, Error *error);
