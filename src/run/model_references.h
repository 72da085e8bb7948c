// Makes assets of the buffers, material libraries and images that a model names.
//
// Keyframes hold their assets, and are shared. So a model from a stranger must not be able to name
// just any file: each must be of the kind that it is named as.
#pragma once

#include "io/mesh/mesh_read.h"
#include "run/asset_resolver.h"

// Start with the first four members set.
typedef struct {
    AssetResolver *resolver;
    const char *name, *path; // the model's, as its Asset has them
    const Progress *progress;
    Hash hash; // of the files that were found
    size_t bytes_read;
    TextList refused, refusals; // names, and the reason for each
    TextList warnings;
} ModelReferences;

MeshReferences model_references_callbacks(ModelReferences *references);

void model_references_free(ModelReferences *references);
