// Opens a LineReader, and goes into any archives until it meets text or arrays.
#include "core/base/text.h"
#include "io/arrays/npy_array.h"
#include "io/trajectory/archive_members.h"
#include "io/trajectory/line_reader.h"

// Such as a .npz in a zip.
enum { MAX_NESTED_ARCHIVES = 2 };

// Of a series that is cut short, the last member is taken to be so, whichever was stored last.
static bool is_cut(const ArchiveFile *archive, size_t index) {
    return archive->members.items[index].is_cut ||
           (archive->is_cut && index + 1 == archive->members.count);
}

// Moves the stream to the archive's first member. It takes the archive.
static bool enter_archive(LineReader *reader, ArchiveFile *archive, bool is_npz, Error *error) {
    const ArchiveMember *members = archive->members.items;
    bool is_series = !is_npz && archive->members.count > 1;
    for (size_t i = 0; is_series && i < archive->members.count; i++)
        ARRAY_PUSH(reader->series_names, text_format("%s/%s", reader->name, members[i].name));
    const Progress *progress = reader->stream.progress;
    byte_stream_close(&reader->stream);
    if (!is_npz) {
        char *outer = reader->name;
        reader->name = text_format("%s/%s", outer, members->name);
        free(outer);
    }
    reader->ends_cut_archive |= is_cut(archive, 0);
    bool ok =
        byte_stream_open_range(&reader->stream, members->range, reader->name, progress, error);
    if (is_npz || is_series)
        *(is_npz ? &reader->npz : &reader->series) = *archive;
    else
        archive_file_close(archive);
    return ok;
}

static bool read_first_block(LineReader *reader, Error *error) {
    for (int depth = 0;; depth++) {
        reader->text.count = 0;
        if (!byte_stream_read(&reader->stream, &reader->text, error))
            return false;
        reader->holds_arrays = reader->npz.members.count || npy_has_signature(&reader->text);
        if (reader->holds_arrays || !archive_file_has_signature(&reader->text))
            return true;
        ArchiveFile archive = {0};
        bool is_npz = false;
        bool ok =
            (depth < MAX_NESTED_ARCHIVES ||
             FAIL(error, "%s: more than the limit of %d archives, one within another", reader->name,
                  MAX_NESTED_ARCHIVES)) &&
            archive_file_open(&archive, &(ByteReader){&reader->stream, &reader->text}, error) &&
            archive_members_choose(&archive, reader->name, &is_npz, error) &&
            (is_npz || archive.members.count == 1 || !reader->series.members.count ||
             FAIL(error, "%s: a series within a series; unpack it first", reader->name));
        if (!ok) {
            reader->text.count = 0;
            archive_file_close(&archive);
        }
        if (!ok || !enter_archive(reader, &archive, is_npz, error))
            return false;
    }
}

bool line_reader_open_raw(LineReader *reader, const char *path, const Progress *progress,
                          Error *error) {
    *reader =
        (LineReader){.name = text_format("%s", strcmp(path, "-") == 0 ? "standard input" : path)};
    return byte_stream_open(&reader->stream, path, reader->name, progress, error) &&
           read_first_block(reader, error);
}

bool line_reader_open(LineReader *reader, const char *path, const Progress *progress,
                      Error *error) {
    return line_reader_open_raw(reader, path, progress, error) && line_reader_decode(reader, error);
}

bool line_reader_open_range(LineReader *reader, FileRange range, const char *name,
                            const Progress *progress, Error *error) {
    *reader = (LineReader){.name = text_format("%s", name)};
    return byte_stream_open_range(&reader->stream, range, reader->name, progress, error) &&
           read_first_block(reader, error);
}

bool line_reader_open_member(LineReader *reader, const LineReader *first, size_t index,
                             Error *error) {
    static const Progress silent;
    bool ok = line_reader_open_range(reader, first->series.members.items[index].range,
                                     first->series_names.items[index], &silent, error);
    reader->ends_cut_archive |= is_cut(&first->series, index);
    return ok;
}

bool line_reader_check_one_text(const LineReader *reader, Error *error) {
    if (reader->holds_arrays)
        return FAIL(error, "%s: this holds NumPy arrays, but must be text", reader->name);
    return !reader->series.members.count ||
           FAIL(error, "%s: the archive holds a series of files, but must hold one", reader->name);
}

bool line_reader_open_bytes(LineReader *reader, const Bytes *content, const char *name,
                            const Progress *progress, Error *error) {
    *reader = (LineReader){.name = text_format("%s", name)};
    byte_stream_open_bytes(&reader->stream, content, reader->name, progress);
    return read_first_block(reader, error) && line_reader_check_one_text(reader, error) &&
           line_reader_decode(reader, error);
}

void line_reader_close(LineReader *reader) {
    read_ahead_stop(reader->ahead);
    byte_stream_close(&reader->stream);
    text_decoder_free(&reader->decoder);
    archive_file_close(&reader->npz);
    archive_file_close(&reader->series);
    text_list_free(&reader->series_names);
    free(reader->text.items);
    free(reader->name);
    *reader = (LineReader){0};
}
