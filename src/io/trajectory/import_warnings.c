// Warnings about a trajectory that can be read, but may not say what its author meant.
#include "io/trajectory/file_series.h"
#include "io/trajectory/import.h"
#include "io/trajectory/row_check.h"

static void warn_of_counts(const RawTrajectory *recording, const Progress *progress) {
    size_t length = recording_length(recording), changes = 0;
    for (size_t k = 1; k < length; k++)
        changes += recording_row_count(recording, k - 1) &&
                   recording_row_count(recording, k) != recording_row_count(recording, k - 1);
    if (!columns_have(&recording->columns, ROLE_ID) && length > 1 &&
        (changes || recording->format == FORMAT_LAMMPS))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: there are no ids, so bodies are matched by row, but %s; frames between "
                      "snapshots may be wrong",
                      recording->name,
                      changes ? "the number of rows changes"
                              : "LAMMPS reorders its rows unless told to sort them");
    if (recording->format != FORMAT_CSV || length < 2)
        return;
    uint32_t last = recording_row_count(recording, length - 1),
             usual = recording_row_count(recording, length - 2);
    if (changes == 1 && last < usual && !recording->cut_short)
        progress_warn(progress, WARNING_SHORT_RESULT,
                      "%s: its last snapshot has %u rows where the others have %u, so the file may "
                      "be cut short; using it as it is",
                      recording->name, last, usual);
}

static void warn_of_gap(const Texts *files, const Progress *progress) {
    for (size_t i = 1; i < files->count && files->count > 2; i++) {
        double gap = file_series_number(files, i) - file_series_number(files, i - 1);
        size_t other = i > 1 ? i - 1 : 2;
        if (gap >= 2 * (file_series_number(files, other) - file_series_number(files, other - 1))) {
            progress_warn(progress, WARNING_ORDINARY, "the series has a gap between %s and %s",
                          files->items[i - 1], files->items[i]);
            return;
        }
    }
}

static void warn_of_columns(const RawTrajectory *recording, const Trajectory *options,
                            const Progress *progress) {
    const Columns *columns = &recording->columns;
    if (options->quaternion != ORDER_LEFT_OUT && !columns->numbered_turn)
        progress_warn(progress, WARNING_ORDINARY, "%s: --quaternion has no effect, as %s",
                      recording->name,
                      columns_have(columns, ROLE_QW)
                          ? "the columns' names give the order; to overrule them, use --columns"
                          : "no quaternion was found; name it with --columns qw=A,qx=B,qy=C,qz=D");
    bool has_ellipsoids = false;
    for (size_t body = 0; columns_have(columns, ROLE_EX) && !columns_have(columns, ROLE_SX) &&
                          body < recording->tracks.count;
         body++)
        has_ellipsoids |=
            row_shape(recording, recording_first_row(recording, body)).kind == SHAPE_BOX;
    if (has_ellipsoids)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: ellipsoids are drawn as boxes of their three diameters",
                      recording->name);
}

static const char *find_extra(const RawTrajectory *recording, const char *names) {
    for (size_t i = 0; i < recording->extras.count; i++)
        if (word_rank(word_of(recording->extras.items[i].name), names) >= 0)
            return recording->extras.items[i].name;
    return NULL;
}

// Columns that were likely meant as more than values to colour by.
static void warn_of_extras(const RawTrajectory *recording, const Progress *progress) {
    const Columns *columns = &recording->columns;
    const char *angle = find_extra(recording, "angle|theta|phi|roll|pitch|yaw|rotation");
    if (angle && columns_have(columns, ROLE_SX) && !columns_have(columns, ROLE_QW))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: \"%s\" does not turn the bodies; give a quaternion, as qw,qx,qy,qz. For "
                      "an angle a about z, that is cos(a/2),0,0,sin(a/2)",
                      recording->name, angle);
    if (find_extra(recording, "sx") && find_extra(recording, "sy") && !find_extra(recording, "sz"))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: a box needs sz as well as sx and sy, so the bodies are drawn as balls",
                      recording->name);
    if (find_extra(recording, "x2|x_2") && find_extra(recording, "y2|y_2"))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: a row is one body, so its second x and y are only values; give each "
                      "body a row of its own",
                      recording->name);
    if (recording->format == FORMAT_CSV && recording->files.count == 1 &&
        recording_length(recording) == 1 && !columns_have(columns, ROLE_TIME) &&
        !columns_have(columns, ROLE_STEP))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: no column gives the time, so all rows are one snapshot; if one does, "
                      "name it with --columns time=COLUMN",
                      recording->name);
}

void doubts_report(const RawTrajectory *recording, const Trajectory *options,
                   const Progress *progress) {
    warn_of_counts(recording, progress);
    warn_of_gap(&recording->files, progress);
    warn_of_columns(recording, options, progress);
    warn_of_extras(recording, progress);
}
