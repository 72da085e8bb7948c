// What the files that map columns to roles share.
#pragma once

#include "core/model/input_limits.h"
#include "io/trajectory/columns.h"

typedef struct {
    char text[MAX_NAME_BYTES + 1];
} NormalizedName;

// Without punctuation.
NormalizedName column_name_normalize(StringView name);

// How well the name suits the role: the lower, the likelier; or -1. "x" goes before "x_mm".
int column_name_rank(StringView name, Role role);

void columns_assign(Columns *columns, Role role, int column);

// The column that had the role, if any, becomes an extra one.
void columns_unassign(Columns *columns, Role role);

// Among those that have no role yet. Otherwise -1. A unit tells "x (px)" from "x (mm)".
int columns_find_unassigned(const Columns *columns, StringView full_name);

// Appends the columns' names to the error.
bool columns_fail_with_list(const Columns *columns, Error *error);

bool columns_guess_roles(Columns *columns, TrajectoryFormat format, QuaternionOrder order,
                         Error *error);
