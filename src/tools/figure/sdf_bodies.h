// The bodies at one moment as plain solids.
#pragma once

#include "core/geom/shape_data.h"
#include "tools/figure/activity.h"

typedef struct {
    Shape shape;
    Pose pose;
    bool fixed;
    ShapeData *own_form; // a soft body's, as it is bent
} Solid;

typedef ARRAY(Solid) Solids;

// The subjects, or with none every body. With `in_own_axes` each is at the origin, and unturned.
bool solids_read(Solids *solids, const Input *input, const Subjects *subjects, double time,
                 bool in_own_axes, Error *error);
void solids_free(Solids *solids);

double solid_distance(const Solid *solid, Vec3 point);
