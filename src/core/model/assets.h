// The files that a scene names: textures, environment maps, meshes and its script.
#pragma once

#include "core/base/hash.h"
#include "core/model/mesh_material.h"
#include "core/model/texture.h"

#include <string.h>

typedef struct {
    char *name; // exactly as the scene gives it; for a model's files, see docs/keyframes.md
    char *path; // where it was found; NULL if in keyframes
    bool is_image;
    bool is_in_model;    // an image inside a model's file, so keyframes do not store it again
    LinearImage picture; // only of an environment map
    Texture textures[TEXTURE_KINDS]; // only those that are drawn
    Bytes content; // the file itself, while it is still to be decoded or stored in keyframes
    Hash hash;     // of the content, once it has been asked for or dropped
    Hash geometry_hash, references_hash; // a model's: of its shape, and of the files that it names
} Asset;

// A zeroed Assets is empty.
typedef struct {
    ARRAY(Asset) files;
} Assets;

// These three give NULL if there is none of that name.
static inline Asset *assets_named(const Assets *assets, const char *name) {
    for (size_t i = 0; i < assets->files.count; i++)
        if (strcmp(assets->files.items[i].name, name) == 0)
            return &assets->files.items[i];
    return NULL;
}

static inline const LinearImage *assets_find(const Assets *assets, const char *name) {
    const Asset *asset = assets_named(assets, name);
    return asset ? &asset->picture : NULL;
}

// Also if `name` is NULL, or the image could not be decoded.
static inline const Texture *assets_texture(const Assets *assets, const char *name,
                                            TextureKind kind) {
    const Asset *asset = name ? assets_named(assets, name) : NULL;
    return asset && asset->textures[kind].texels ? &asset->textures[kind] : NULL;
}

// How the image of a model's map is decoded.
TextureKind map_texture_kind(const MeshMaterial *material, MapKind map);

// The only way to free the file's bytes, as fingerprints still need their hash.
void asset_drop_content(Asset *asset);

// Of the file's content. It is zero if there is none of that name.
Hash assets_hash_of(const Assets *assets, const char *name);

void assets_free(Assets *assets);
