// An import's bonds and faces, by body, and the defaults that suit a surface.
#pragma once

#include "io/trajectory/import.h"

// Finds the snapshots at which each list changes, and hashes the lists.
bool import_connectivity_survey(Import *import, Error *error);

// After that: LIST_CHANGED and LIST_REMESHED, or 0. A snapshot past the last gives 0.
static inline unsigned import_connectivity_change(const Import *import, ConnectivityKind kind,
                                                  size_t snapshot) {
    const Bytes *changes = &import->raw.connectivity.changes[kind];
    return snapshot < changes->count ? changes->items[snapshot] : 0;
}

// A snapshot's list, with each body as its rank plus `first_id`.
bool import_connectivity_load(const Import *import, ConnectivityKind kind, size_t snapshot,
                              uint32_t first_id, Indices *ids, Error *error);

// The last step of import_defaults_infer, whose `up` it takes. It changes only a run with faces.
bool import_surface_defaults(Import *import, Axis up, Error *error);
