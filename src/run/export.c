#include "run/export.h"

#include "io/trajectory/xyz_export.h"
#include "run/audit_run.h"
#include "run/export_meshes.h"
#include "run/interpolator.h"
#include "run/modifiers/modifiers.h"

typedef struct {
    const Run *run;
    CsvTable table;
    const XyzLayout *xyz; // NULL for CSV
    OutputFile file;
    RunUnits units;
    TextList mesh_files;
} Export;

static bool write_audit_row(void *context, size_t keyframe, const Frame *frame,
                            const AuditSample *sample, Error *error) {
    Export *export = context;
    return (keyframe > 0 || csv_write_header(&export->file, CSV_AUDIT, &export->units,
                                             export->mesh_files.count > 0, error)) &&
           csv_write_audit(&export->file, keyframe, frame, sample, &export->run->desc.model,
                           &export->run->desc.scene, error);
}

static bool write_audit(Export *export, const ExecContext *exec, Error *error) {
    Audit audit;
    bool ok =
        audit_run(export->run, &(AuditObserver){write_audit_row, export}, exec, &audit, error);
    audit_free(&audit);
    return ok;
}

static bool write_keyframe(Export *export, size_t keyframe, Frame *frame, Error *error) {
    const Model *model = &export->run->desc.model;
    run_units_convert(&export->units, frame);
    if (export->xyz)
        return xyz_write_frame(&export->file, export->xyz, frame, model, error);
    // An empty table would claim that nothing was hit.
    if (export->table == CSV_IMPACTS && !frame->has_impact_records)
        return FAIL(error, "%s: this file does not record impacts%s", export->run->desc.name,
                    frame->is_snapshot ? ", as it holds only snapshots"
                                       : "; simulate its scene again");
    if (keyframe == 0 && !csv_write_header(&export->file, export->table, &export->units,
                                           export->mesh_files.count > 0, error))
        return false;
    switch (export->table) {
    case CSV_IMPACTS:
        return csv_write_impacts(&export->file, keyframe, frame, model, error);
    case CSV_JOINTS:
        return csv_write_joints(&export->file, keyframe, frame, model, &export->run->desc.scene,
                                error);
    case CSV_SOFT:
        return csv_write_soft_bodies(&export->file, keyframe, frame, model, error);
    default:
        return csv_write_bodies(&export->file, keyframe, frame, model, &export->run->desc.scene,
                                &export->mesh_files, error);
    }
}

static bool write_keyframes(Export *export, const ExecContext *exec, Error *error) {
    const Run *run = export->run;
    Interpolator interpolator = {0};
    bool ok = true;
    for (long k = 0; ok && k < run->desc.keyframe_count; k++)
        ok = interpolator_read_keyframe(&interpolator, run, (size_t)k, error) &&
             write_keyframe(export, (size_t)k, &interpolator.frame, error) &&
             progress_update(exec->progress, "exporting", k + 1, run->desc.keyframe_count, error);
    interpolator_free(&interpolator);
    return ok;
}

static bool write_file(Export *export, const char *path, const ExecContext *exec, Error *error) {
    OutputFile *file = &export->file;
    export->units = run_units(&export->run->desc.model);
    if (!(path ? output_file_open(file, path, error) : output_file_open_stdout(file, error)))
        return false;
    bool ok = (export->table == CSV_AUDIT ? write_audit : write_keyframes)(export, exec, error) &&
              output_file_sync(file, error) && output_file_commit(file, error);
    output_file_discard(file);
    return ok;
}

bool export_table(const Run *run, CsvTable table, const char *path, const ExecContext *exec,
                  Error *error) {
    Arena names = {0};
    Run named = run_with_unique_names(run, &names);
    Export export = {
        .run = &named, .table = table, .mesh_files = export_table_mesh_files(&run->desc, path)};
    bool ok = write_file(&export, path, exec, error);
    text_list_free(&export.mesh_files);
    arena_free(&names);
    return ok;
}

bool export_xyz(const Run *run, const char *path, const ExecContext *exec, Error *error) {
    Arena names = {0};
    Run renamed = run_with_unique_names(run, &names);
    XyzLayout layout = xyz_layout(&renamed.desc.model);
    TextList files = export_table_mesh_files(&run->desc, path);
    MeshValues values = export_mesh_values(&run->desc, &files);
    renamed.desc.model.values.items = values.columns;
    bool ok = write_file(&(Export){.run = &renamed, .xyz = &layout}, path, exec, error);
    free(values.columns);
    free((void *)values.words);
    text_list_free(&files);
    arena_free(&names);
    return ok;
}
