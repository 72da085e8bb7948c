// The points of a neighbour search: the bodies, wrapped into their periodic cell, and those of
// their images that lie within reach of it. With these, the search itself need not be periodic.
#pragma once

#include "core/geom/aabb3d.h"
#include "run/bonds/cutoffs.h"
#include "run/bonds/site_grid.h"

typedef struct {
    const Model *model;
    const Cutoffs *cutoffs;
    Cell cell;
    Pool *pool;
} SiteRequest;

// Positions are in units of the longest cut-off, from a point among the bodies, which suits floats.
typedef struct {
    float position[3];
    uint32_t tag;
} Site;

typedef ARRAY(Site) SiteList;

// A zeroed Sites is ready.
typedef struct {
    SiteList all;
    Aabb3d bounds;
    ARRAY(struct SiteTask) tasks;
} Sites;

// About how many sites each body gives.
double sites_per_body(const SiteRequest *request);

void sites_gather(Sites *sites, const SiteRequest *request, const Frame *frame);
void sites_free(Sites *sites);
