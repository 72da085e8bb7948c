// Chooses between topple's own readers and the converter, for a trajectory and for its topology.
#include "io/trajectory/trajectory_open.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "io/trajectory/converter.h"
#include "io/trajectory/file_series.h"
#include "io/trajectory/topology.h"

#include <sys/stat.h>

static bool is_pipe(const char *path) { return strcmp(path, "-") == 0 || path_is_stream(path); }

bool sniffed_file_open(SniffedFile *file, const char *path, const Progress *progress,
                       Error *error) {
    *file = (SniffedFile){0};
    if (!line_reader_open_raw(&file->reader, path, progress, error))
        return false;
    if (!file->reader.holds_arrays)
        file->format = other_format_of_content(&file->reader.text, file->reader.name);
    if (file->format || line_reader_decode(&file->reader, error))
        return true;
    // It is not text, so its library may best say what is wrong with it.
    file->format = is_pipe(path) ? NULL : other_format_of_name(path);
    line_reader_close(&file->reader);
    return file->format && line_reader_open_raw(&file->reader, path, progress, error);
}

// The trajectory or its topology.
typedef struct {
    const char *const *paths;
    size_t path_count;
    Trajectory options;
    RawTrajectory *raw;
    TextList files;
    SniffedFile own, *first;
} Part;

static bool read_directly(Part *part, int threads, const Progress *progress, Error *error) {
    return raw_trajectory_read(part->raw, part->paths, part->path_count,
                               part->files.count == 1 ? &part->first->reader : NULL, &part->options,
                               threads, progress, error);
}

// Reads it, or else sets up its task. People name their files as they please, so an extension
// counts only once topple's own readers have failed.
static bool start_part(Part *part, ConverterTask *task, int threads, const Progress *progress,
                       Error *error) {
    if (!file_series_list(part->paths, part->path_count, &part->files, error))
        return false;
    const char *path = part->files.items[0];
    bool is_series = part->files.count > 1, is_forced = part->options.format != FORMAT_UNSET;
    file_guard_add_input(path);
    if (is_series && (is_forced || is_pipe(path)))
        return read_directly(part, threads, progress, error);
    if (!part->first && !sniffed_file_open(part->first = &part->own, path, progress, error))
        return false;
    LineReader *reader = &part->first->reader;
    task->files = &part->files;
    task->name = is_series ? part->paths[0] : reader->name;
    if (part->first->format && !is_forced) {
        task->format = part->first->format;
        task->first = reader;
        return true;
    }
    if (part->first->format && !line_reader_decode(reader, error))
        return false;
    if (read_directly(part, threads, progress, error))
        return true;
    if (is_forced || is_pipe(path) || part->raw->store.rows || part->raw->format == FORMAT_LAMMPS)
        return false;
    raw_trajectory_free(part->raw);
    task->format = other_format_of_name(path);
    return task->format;
}

static bool read_converted(Part *part, ConverterTask *task, int threads, const Progress *progress,
                           Error *error) {
    if (!task->format)
        return true;
    LineReader reader;
    struct stat status = {0};
    fstat(task->stream, &status);
    bool ok =
        line_reader_open_range(&reader, (FileRange){task->stream, 0, (uint64_t)status.st_size},
                               task->name, progress, error) &&
        line_reader_decode(&reader, error) &&
        raw_trajectory_read(part->raw, (const char *const *)part->files.items, 1, &reader,
                            &part->options, threads, progress, error);
    line_reader_close(&reader);
    if (ok)
        file_series_warn_of_gap(&part->files, progress);
    return ok;
}

static bool check_roles(const ConverterTask *tasks, Error *error) {
    const ConverterTask *trajectory = &tasks[TASK_TRAJECTORY], *topology = &tasks[TASK_TOPOLOGY];
    if (topology->format && topology->format->only_positions)
        return FAIL(error, "%s: this is %s, which names no atoms, so it cannot be the topology",
                    topology->name, topology->format->title);
    return !trajectory->format || !trajectory->format->only_topology ||
           FAIL(error, "%s: this is %s; give it as the --topology of a trajectory",
                trajectory->name, trajectory->format->title);
}

bool trajectory_open(RawTrajectory *raw, const TrajectoryRequest *request, const Progress *progress,
                     Error *error) {
    RawTrajectory topology = {0};
    Part parts[CONVERTER_TASKS] = {
        [TASK_TRAJECTORY] = {request->paths, request->path_count, *request->options, raw,
                             .first = request->first},
        [TASK_TOPOLOGY] = {&request->topology,
                           1,
                           {.format = FORMAT_UNSET,
                            .quaternion = ORDER_UNSET,
                            .scale = request->options->scale},
                           &topology},
    };
    ConverterTask tasks[CONVERTER_TASKS] = {{.stream = -1}, {.stream = -1}};
    int last = request->topology ? TASK_TOPOLOGY : TASK_TRAJECTORY;
    bool ok = true;
    for (int i = last; ok && i >= 0; i--)
        ok = start_part(&parts[i], &tasks[i], request->threads, progress, error);
    ok = ok && check_roles(tasks, error) && converter_run(tasks, progress, error);
    for (int i = last; ok && i >= 0; i--)
        ok = read_converted(&parts[i], &tasks[i], request->threads, progress, error);
    const OtherFormat *format = tasks[TASK_TRAJECTORY].format;
    if (ok && request->topology)
        ok = topology_join(raw, &topology, error);
    else if (ok && format && format->only_positions)
        progress_note(progress,
                      "%s: it holds no names, elements or bonds; for those, add --topology with a "
                      "PDB, GRO, PSF, TPR or LAMMPS data file of the same atoms",
                      raw->name);
    converter_close_streams(tasks);
    for (Part *part = parts; part < parts + CONVERTER_TASKS; part++) {
        line_reader_close(&part->own.reader);
        text_list_free(&part->files);
    }
    raw_trajectory_free(&topology);
    return ok;
}
