#include "core/model/trajectory.h"

const char *const FORMAT_NAMES[] = {"lammps", "xyz", "csv", NULL};
const char *const ORDER_NAMES[] = {"wxyz", "xyzw", NULL};
const char *const AXIS_NAMES[] = {"x", "y", "z", NULL};

const Texts *cast_types(const Cast *cast) {
    static const Texts none;
    return cast_find_value(cast, TYPE_COLUMN) == 0 ? &cast->values.items[0].labels : &none;
}
