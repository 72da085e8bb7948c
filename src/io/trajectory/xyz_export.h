// A run as extended XYZ, in the form that ASE and OVITO read.
#pragma once

#include "core/base/output_file.h"
#include "core/model/run_units.h"

// The columns, which are the same in every frame.
typedef struct {
    bool has_elements, has_whole_names, has_shapes;
    const char *clock_key; // "Time", "Step" or "Frame"
} XyzLayout;

XyzLayout xyz_layout(const Model *model);

// Call run_units_convert first. Planes are left out: the format has only particles.
bool xyz_write_frame(OutputFile *file, const XyzLayout *layout, const Frame *frame,
                     const Model *model, Error *error);
