// The names of the trajectory keys' choices.
#include "core/model/trajectory.h"

const char *const FORMAT_NAMES[] = {"lammps", "xyz", "csv", "numpy", NULL};
const char *const ORDER_NAMES[] = {"wxyz", "xyzw", NULL};
const char *const AXIS_NAMES[] = {"x", "y", "z", NULL};

const TextList *model_types(const Model *model) {
    static const TextList none;
    return model_find_value(model, TYPE_COLUMN) == 0 ? &model->values.items[0].labels : &none;
}
