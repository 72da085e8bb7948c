// Sets up the converter's private folder: its sources, its request, and a plain name for each
// input. So no library sees an odd name, a pipe or compression, or writes beside a user's file.
#include "io/trajectory/converter.h"

#include "core/base/embedded_file.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/scratch_folder.h"
#include "io/json/json.h"
#include "io/trajectory/converter_child.h"
#include "io/trajectory/file_series.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    char *folder, *here; // the private folder and the current one, from the root
    ConverterInputs inputs;
    const Progress *progress;
} Workspace;

// The package's top is left empty: it imports NumPy, whose absence the converter must report.
static bool write_package(const Workspace *space, Error *error) {
    bool ok = true;
    for (const EmbeddedFile *file = PYTHON_FILES; ok && file->name; file++) {
        char *name = path_join("topple", file->name);
        size_t size = strcmp(file->name, "__init__.py") == 0 ? 0 : file->size;
        ok = scratch_folder_append(space->folder, name, file->content, size, error);
        free(name);
    }
    return ok;
}

// Text with a byte-order mark is decoded too, as the libraries expect none.
static bool copy_content(const Workspace *space, LineReader *reader, const char *name,
                         Error *error) {
    Bytes *block = &reader->text;
    bool is_marked = other_format_has_byte_order_mark(block);
    for (;;) {
        if ((is_marked && !text_decoder_feed(&reader->decoder, block, 0, reader->name, 1, error)) ||
            !scratch_folder_append(space->folder, name, block->items, block->count, error))
            return false;
        if (reader->stream.at_end)
            return !(reader->stream.is_truncated || reader->ends_cut_archive) ||
                   FAIL(error, "%s: the file is cut short", reader->name);
        block->count = 0;
        if (!byte_stream_read(&reader->stream, block, error))
            return false;
    }
}

static bool stage_file(const Workspace *space, const char *path, LineReader *reader,
                       const char *name, Error *error) {
    if (strcmp(path, reader->name) != 0 || !byte_stream_is_in_place(&reader->stream) ||
        other_format_has_byte_order_mark(&reader->text))
        return copy_content(space, reader, name, error);
    char *target = realpath(path, NULL);
    bool ok = target ? scratch_folder_link(space->folder, name, target, error)
                     : copy_content(space, reader, name, error);
    free(target);
    return ok;
}

// Those of a series that is in an archive are the members of `first`.
static bool open_file(const ConverterTask *task, size_t index, LineReader *reader, Error *error) {
    if (task->first && task->first->series.members.count)
        return line_reader_open_member(reader, task->first, index, error);
    static const Progress silent;
    return line_reader_open_raw(reader, task->files->items[index], &silent, error) &&
           line_reader_check_one_text(reader, error);
}

static bool stage_files(Workspace *space, const ConverterTask *task, int task_index, cJSON *list,
                        Error *error) {
    const char *extensions = task->format->extensions;
    bool is_archived = task->first && task->first->series.members.count,
         ok = !is_archived || task->files->count == 1 ||
              line_reader_check_one_text(task->first, error);
    const TextList *names = is_archived ? &task->first->series_names : task->files;
    for (size_t i = 0; i < task->files->count; i++)
        converter_inputs_add(&space->inputs, task->files->items[i]);
    for (size_t i = 0; ok && i < names->count; i++) {
        char *name = text_format("input%d_%zu%.*s", task_index, i, (int)strcspn(extensions, "|"),
                                 extensions);
        LineReader own = {0}, *reader = !i && task->first ? task->first : &own;
        ok = (reader != &own || open_file(task, i, &own, error)) &&
             (reader->text.count || (i && i + 1 == names->count) ||
              FAIL(error, "%s: the file is empty", reader->name)) &&
             stage_file(space, is_archived ? "" : names->items[i], reader, name, error) &&
             (!i || progress_update(space->progress, "opening files", (long)i, 0, error));
        cJSON *entry = json_append_object(list);
        json_add_string(entry, "name", reader->name);
        json_add_string(entry, "path", name);
        if (names->count > 1)
            cJSON_AddNumberToObject(entry, "number", file_series_number(names, i));
        line_reader_close(&own);
        free(name);
    }
    return ok;
}

static bool open_stream(ConverterTask *task, Error *error) {
    OutputFile scratch = {0};
    bool ok = output_file_open_scratch(&scratch, error) &&
              ((task->stream = fcntl(fileno(scratch.stream), F_DUPFD_CLOEXEC, 0)) >= 0 ||
               FAIL(error, "cannot open a scratch file: %s", strerror(errno)));
    output_file_discard(&scratch);
    return ok;
}

// The topology goes first, as it is the quicker to fail.
static bool write_request(Workspace *space, ConverterTask *tasks, Error *error) {
    cJSON *request = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(request, "tasks");
    cJSON_AddNumberToObject(request, "messages", CHILD_MESSAGES);
    json_add_string(request, "folder", space->here ? space->here : "/nonexistent");
    bool ok = true;
    for (int i = CONVERTER_TASKS - 1; ok && i >= 0; i--) {
        const OtherFormat *format = tasks[i].format;
        if (!format)
            continue;
        cJSON *task = json_append_object(list);
        json_add_string(task, "reader", format->reader);
        json_add_string(task, "format", format->keyword);
        json_add_string(task, "title", format->title);
        cJSON_AddBoolToObject(task, "is_topology", i == TASK_TOPOLOGY);
        cJSON_AddNumberToObject(task, "output", CHILD_FIRST_STREAM + i);
        ok = open_stream(&tasks[i], error) &&
             stage_files(space, &tasks[i], i, cJSON_AddArrayToObject(task, "files"), error);
    }
    char *text = cJSON_PrintUnformatted(request); // which keeps names that are not UTF-8
    ok = ok && scratch_folder_append(space->folder, "request.json", text, strlen(text), error);
    cJSON_free(text);
    cJSON_Delete(request);
    return ok;
}

static bool convert(ConverterTask *tasks, const Progress *progress, Error *error) {
    Workspace space = {.here = getcwd(NULL, 0), .progress = progress};
    bool ok = scratch_folder_make(&space.folder, error) && write_package(&space, error) &&
              write_request(&space, tasks, error) &&
              converter_child_run(space.folder, tasks, &space.inputs, progress, error);
    scratch_folder_remove(space.folder);
    if (ok)
        converter_cache_add(tasks, &space.inputs);
    text_list_free(&space.inputs.paths);
    free(space.here);
    return ok;
}

bool converter_run(ConverterTask *tasks, const Progress *progress, Error *error) {
    bool has_work = false;
    for (ConverterTask *task = tasks; task < tasks + CONVERTER_TASKS; task++) {
        if (task->format && !task->format->reader)
            return FAIL(error, "%s: this is %s, a format that topple cannot read; %s", task->name,
                        task->format->title, task->format->keyword);
        has_work |= task->format != NULL;
    }
    return !has_work || converter_cache_find(tasks) || convert(tasks, progress, error);
}

void converter_close_streams(ConverterTask *tasks) {
    for (ConverterTask *task = tasks; task < tasks + CONVERTER_TASKS; task++) {
        if (task->stream >= 0)
            close(task->stream);
        task->stream = -1;
    }
}
