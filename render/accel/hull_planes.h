// Small convex hulls as intersections of half-spaces. All share one table, so that a packet can
// test a different hull in each lane, which their triangle meshes would need a pass each for.
#pragma once

#include "core/geom/shape_data.h"
#include "render/base/aligned_array.h"

enum { HULL_LABEL_WORDS = 7, PAIRS_PER_LABEL_WORD = 8 };
enum { MAX_HULL_PLANES = 2 * PAIRS_PER_LABEL_WORD * HULL_LABEL_WORDS };

// A hull is a header and then its planes, in pairs. An odd one out is repeated.
typedef union {
    struct {
        int32_t pair_count;
        uint32_t labels[HULL_LABEL_WORDS]; // two bits a plane; neighbours' mostly differ
    } header;
    struct {
        Float3 normal;
        float offset; // as a fraction of the largest half extent
    } planes[2];
} HullRecord;

// A zeroed one is empty.
typedef struct {
    ARRAY(HullRecord) added;
    ALIGNED_ARRAY(HullRecord) records; // after hull_planes_finish
} HullPlanes;

static inline bool hull_planes_suit(Shape shape) {
    return shape.kind == SHAPE_HULL && shape.shape_data->hull->face_count <= MAX_HULL_PLANES;
}

// Returns the index of its header.
uint32_t hull_planes_add(HullPlanes *table, const ShapeData *shape_data);
void hull_planes_finish(HullPlanes *table);
void hull_planes_free(HullPlanes *table);
