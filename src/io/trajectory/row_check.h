// Validation and normalisation of a trajectory's rows. These work on the parser's `row`.
#pragma once

#include "io/trajectory/row_parser.h"

// Gives the binding its role's scale and range.
void row_set_binding_range(const RowParser *parser, ColumnBinding *binding);

// A shape that a table cannot describe in full. It is drawn as what bounds it.
enum { SHAPE_STAND_IN = -1 };

// A shape gives its ShapeKind, a colour 0xRRGGBB, and `fixed` 0 or 1.
bool row_parse_keyword(RowParser *parser, Role role, StringView word, double *value, Error *error);

// Brings lengths to their final units and a quaternion to length 1, and checks every range.
bool row_normalize(RowParser *parser, const Cell *cell, Error *error);

// Parts of that: the error for a number beyond its binding's range; and all that follows the
// ranges.
bool row_fail_range(const ColumnBinding *binding, double number, Error *error);
bool row_normalize_form(RowParser *parser, Error *error);

// A part of that in turn, if the row has a slot for a quaternion.
bool row_normalize_orientation(RowParser *parser, Error *error);

// Checks what may not change about a body.
bool row_check_against_first(RowParser *parser, uint32_t body, Error *error);

// These take a normalised row. A sphere's size is NaN if the row does not give it.
static inline double row_radius(const RawTrajectory *raw, const double *row) {
    return number_or(raw_get(raw, row, ROLE_RADIUS), raw_get(raw, row, ROLE_DIAMETER) / 2);
}

Shape row_any_shape(const RawTrajectory *raw, const double *row);

static inline Shape row_shape(const RawTrajectory *raw, const double *row) {
    return raw_has_only_spheres(raw) ? shape_sphere(row_radius(raw, row)) : row_any_shape(raw, row);
}

Quat row_orientation(const RawTrajectory *raw, const double *row);

// By rows. Fails unless it is orthonormal and right-handed, to the rounding of a text file.
bool rotation_from_matrix(const double m[9], Quat *rotation);
