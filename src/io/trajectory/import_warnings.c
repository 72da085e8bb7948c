// Warnings about a trajectory that can be read, but may not say what its author meant.
#include "io/trajectory/file_series.h"
#include "io/trajectory/import.h"

static void warn_of_counts(const RawTrajectory *raw, const Progress *progress) {
    size_t length = raw_snapshot_count(raw), changes = 0;
    for (size_t k = 1; k < length; k++)
        changes += raw_row_count(raw, k - 1) && raw_row_count(raw, k) != raw_row_count(raw, k - 1);
    if (!columns_have(&raw->columns, ROLE_ID) && !raw->keeps_rows && length > 1 &&
        !connectivity_has(&raw->connectivity, CONNECTIVITY_FACES) &&
        (changes || raw->format == FORMAT_LAMMPS))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: there are no ids, so bodies are matched by row, but %s; frames between "
                      "snapshots may be wrong",
                      raw->name,
                      changes ? "the number of rows changes"
                              : "LAMMPS reorders its rows unless told to sort them");
    if (raw->format != FORMAT_CSV || raw->is_wide || length < 2)
        return;
    uint32_t last = raw_row_count(raw, length - 1), usual = raw_row_count(raw, length - 2);
    if (changes == 1 && last < usual && !raw->truncated)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: its last snapshot has %u rows where the others have %u, so the file may "
                      "be cut short; using it as it is",
                      raw->name, last, usual);
}

static void warn_of_columns(const RawTrajectory *raw, const Trajectory *options,
                            const Progress *progress) {
    const Columns *columns = &raw->columns;
    if (raw->max_angle > 4 * PI && raw->max_angle <= 360)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: its angles reach %g, and are read as radians. If they are degrees, say "
                      "so in the header, as \"yaw (deg)\"",
                      raw->name, raw->max_angle);
    if (options->quaternion != ORDER_UNSET && !columns->numbered_quaternion)
        progress_warn(progress, WARNING_ORDINARY, "%s: --quaternion has no effect, as %s",
                      raw->name,
                      columns_have(columns, ROLE_QW)
                          ? "the columns' names give the order; to overrule them, use --columns"
                          : "no quaternion was found; name it with --columns qw=A,qx=B,qy=C,qz=D");
}

static const char *find_extra(const RawTrajectory *raw, const char *names) {
    for (size_t i = 0; i < raw->extras.count; i++)
        if (sv_index_in(sv_from(raw->extras.items[i].name), names) >= 0)
            return raw->extras.items[i].name;
    return NULL;
}

// Columns that were likely meant as more than values to colour by.
static void warn_of_extras(const RawTrajectory *raw, const Progress *progress) {
    const Columns *columns = &raw->columns;
    const char *angle = find_extra(raw, "angle|theta|phi|psi|rotation");
    if (angle && (raw->slot[ROLE_SX] || raw_mesh_files(raw)) && !raw->slot[ROLE_QW])
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: \"%s\" does not turn the bodies; if it is an angle about z, add "
                      "--columns yaw=%s",
                      raw->name, angle, angle);
    for (size_t i = 0; !raw->slot[ROLE_QW] && raw_mesh_files(raw) && i < raw->extras.count; i++)
        if (sv_starts_with(sv_from(raw->extras.items[i].name), "yaw") ||
            sv_starts_with(sv_from(raw->extras.items[i].name), "heading"))
            progress_warn(
                progress, WARNING_ORDINARY,
                "%s: \"%s\" does not turn the bodies; call an angle \"yaw (rad)\" or \"yaw (deg)\"",
                raw->name, raw->extras.items[i].name);
    if (find_extra(raw, "sx") && find_extra(raw, "sy") && !find_extra(raw, "sz"))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: a box needs sz as well as sx and sy, so the bodies are drawn as balls",
                      raw->name);
    if (find_extra(raw, "x2|x_2") && find_extra(raw, "y2|y_2"))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: a row is one body, so its second x and y are only values; give each "
                      "body a row of its own, or call the first x1 and y1",
                      raw->name);
    if (raw->format == FORMAT_CSV && raw->files.count == 1 && raw_snapshot_count(raw) == 1 &&
        !columns_have(columns, ROLE_TIME) && !columns_have(columns, ROLE_STEP))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: no column gives the time, so all rows are one snapshot; if one does, "
                      "name it with --columns time=COLUMN",
                      raw->name);
}

void import_warnings_report(const RawTrajectory *raw, const Trajectory *options,
                            const Progress *progress) {
    warn_of_counts(raw, progress);
    file_series_warn_of_gap(&raw->files, progress);
    warn_of_columns(raw, options, progress);
    warn_of_extras(raw, progress);
}
