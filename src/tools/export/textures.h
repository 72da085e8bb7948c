// A material's textures, from image files or baked, in the slots that glTF has for them.
#pragma once

#include "core/model/image.h"
#include "tools/export/exporter.h"

typedef enum { SLOT_COLOR, SLOT_METAL_ROUGH, SLOT_NORMAL, SLOT_EMISSION, SLOT_COUNT } TextureSlot;

// A zeroed one has none.
typedef struct {
    cJSON *slots[SLOT_COUNT]; // textureInfo objects
    bool has_whole_roughness; // that texture is not a factor on the material's
} TextureSet;

void texture_set_free(TextureSet *set);

// Encodes an 8-bit image, and frees its pixels. Returns a glTF image.
uint32_t texture_add_image(Exporter *exporter, Image *image);

// A textureInfo for a glTF image, placed as the map says.
cJSON *texture_info(Glb *glb, uint32_t image, const TextureMap *map);

uint8_t srgb_byte_from_linear(double value);

// From a slope along the image's right and up, into RGB.
void normal_map_pixel(double right, double up, uint8_t *pixel);

// The picture and maps of a body whose material is textured, in a model's terms. The mesh, in the
// shape's frame, gets their coordinates as its first set, or none if there are no maps.
MeshMaterial scene_maps_apply(const Exporter *exporter, const Body *body, Shape shape, Mesh *mesh);

// Fills the slots for which the material has maps. Files are kept as they are wherever glTF allows.
// A scene's picture is first made upright and opaque.
void texture_set_add_maps(TextureSet *set, Exporter *exporter, const MeshMaterial *material,
                          bool is_scene_material);

// Whether the body's material has a procedural pattern or relief.
bool bake_is_needed(const Exporter *exporter, const Body *body);

typedef struct {
    const Body *body;
    Shape shape;
    Vec3 color;    // linear
    double texels; // about how many to use
} BakeRequest;

// How many texels would show it well, when the shape is drawn at that scale.
double bake_wanted_texels(const Exporter *exporter, const Body *body, Shape shape, double scale);

// Fills the slots that are empty and in which it varies, and that set of the mesh's coordinates.
// The mesh is in the shape's frame.
void texture_set_bake(TextureSet *set, Exporter *exporter, const BakeRequest *request, Mesh *mesh,
                      int uv_set);
