// Exports a run as animated binary glTF.
#pragma once

#include "run/context.h"
#include "run/run.h"

typedef enum {
    LIGHT_UNITS_STANDARD, // lux and candela
    LIGHT_UNITS_UNITLESS, // pi lights a white surface fully, as viewers with no exposure expect
} LightUnits;

// Makes the checks that need no simulation.
bool gltf_export_check(const RunDesc *desc, Error *error);

// The run's assets must still have their content.
bool gltf_export(const Run *run, LightUnits light_units, const char *path, const ExecContext *exec,
                 Error *error);
