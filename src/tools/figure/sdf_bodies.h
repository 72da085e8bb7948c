// The posed shapes that an SDF figure slices, at one time.
#pragma once

#include "core/geom/shape_data.h"
#include "tools/figure/body_selection.h"

typedef struct {
    Shape shape;
    Pose pose;
    bool fixed;
    ShapeData *deformed; // a soft body's deformed surface, or NULL
} SdfBody;

typedef ARRAY(SdfBody) SdfBodies;

// The selected bodies, or every body if the selection is empty. With `in_body_frame`, only the
// first selected body, at the origin and unrotated.
bool sdf_bodies_read(SdfBodies *bodies, const Run *run, const BodySelection *selection, double time,
                     bool in_body_frame, Error *error);
void sdf_bodies_free(SdfBodies *bodies);

double sdf_body_distance(const SdfBody *body, Vec3 point);
