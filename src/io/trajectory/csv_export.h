// A run as CSV tables. A cell is empty where an imported run's value is not known.
#pragma once

#include "core/base/output_file.h"
#include "core/model/run_units.h"
#include "physics/audit/audit.h"

typedef enum { CSV_BODIES, CSV_AUDIT, CSV_IMPACTS, CSV_JOINTS, CSV_SOFT } CsvTable;

// Indexed by CsvTable, and ended by NULL.
extern const char *const CSV_TABLE_NAMES[];

bool csv_write_header(OutputFile *file, CsvTable table, const RunUnits *units, bool has_meshes,
                      Error *error);

// Each writes one keyframe's rows, after run_units_convert. `mesh_files` is empty, or has for each
// body description its logged mesh or NULL.
bool csv_write_bodies(OutputFile *file, size_t keyframe, const Frame *frame, const Model *model,
                      const Scene *scene, const TextList *mesh_files, Error *error);
bool csv_write_impacts(OutputFile *file, size_t keyframe, const Frame *frame, const Model *model,
                       Error *error);
bool csv_write_joints(OutputFile *file, size_t keyframe, const Frame *frame, const Model *model,
                      const Scene *scene, Error *error);
bool csv_write_soft_bodies(OutputFile *file, size_t keyframe, const Frame *frame,
                           const Model *model, Error *error);
bool csv_write_audit(OutputFile *file, size_t keyframe, const Frame *frame,
                     const AuditSample *sample, const Model *model, const Scene *scene,
                     Error *error);
