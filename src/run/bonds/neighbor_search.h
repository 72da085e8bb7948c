// Finds the bonds of a frame by distance, through periodic boundaries too.
#pragma once

#include "core/model/bond.h"
#include "run/bonds/cutoffs.h"
#include "run/bonds/sites.h"

// Buffers for one thread. A zeroed NeighborSearch is ready.
typedef struct {
    Sites sites;
    Indices cells;  // by site
    Indices starts; // by cell
    ARRAY(float) coordinates, limits;
    Indices tags;
    ARRAY(SitePairs) pairs; // by task
} NeighborSearch;

// Replaces the frame's bonds. Each pair, and each image of it, comes once, and looks like `look`.
// It fails if there are far too many to draw.
bool neighbor_search_run(NeighborSearch *search, const SiteRequest *request, Bond look,
                         Frame *frame, Error *error);

void neighbor_search_free(NeighborSearch *search);
