// Names an imported run's meshes in its exported tables, so that those import again.
#pragma once

#include "run/run.h"

// For each of the scene's body descriptions, the file of its logged mesh as seen from the folder of
// `output`, or NULL. The list is empty if there are none. A NULL `output` is standard output.
TextList export_mesh_files(const RunDesc *desc, const char *output);
// Empty too if the models came inside the input, since a table cannot hold them.
TextList export_table_mesh_files(const RunDesc *desc, const char *output);

// A copy of the model's value columns, in which the words of "mesh" are those files. Free it.
typedef struct {
    ValueColumn *columns;
    char **words; // it borrows their text
} MeshValues;

MeshValues export_mesh_values(const RunDesc *desc, const TextList *files);
