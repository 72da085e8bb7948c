// Reads an array's header, and keeps its data in memory or as a range of a file.
#include "io/arrays/npy_array.h"

#include "core/base/file_read.h"
#include "core/base/text.h"
#include "io/arrays/transpose.h"

#include <inttypes.h>
#include <unistd.h>

// Smaller arrays are always held in memory, and larger ones are read in pieces of about this size.
enum { WINDOW_BYTES = 1 << 18 };

typedef struct NpyData {
    size_t users;
    FileRange range; // its descriptor is -1 if all is in the window
    uint64_t slices, slice_bytes;
    Bytes window;
    uint64_t first, end; // the slices in that
} NpyData;

static NpyOutcome fail_cut(const char *name, Error *error) {
    error_set(error, "%s: the file is cut short, in an array's header", name);
    return NPY_CUT;
}

// Leaves the text of the header, after the magic string, the version and the text's length.
static NpyOutcome take_header(ByteReader *reader, Bytes *text, Error *error) {
    const char *name = reader->stream->name;
    if (!byte_reader_take(reader, NPY_MAGIC_BYTES + 2, text, error))
        return NPY_FAILED;
    if (!text->count)
        return reader->stream->is_truncated ? fail_cut(name, error) : NPY_ENDED;
    if (memcmp(text->items, NPY_MAGIC,
               text->count < NPY_MAGIC_BYTES ? text->count : NPY_MAGIC_BYTES) != 0) {
        error_set(error, "%s: %s", name, "there is no NumPy array where one should start");
        return NPY_FAILED;
    }
    if (text->count < NPY_MAGIC_BYTES + 2)
        return fail_cut(name, error);
    unsigned version = text->items[NPY_MAGIC_BYTES];
    size_t length_bytes = version == 1 ? 2 : 4, length = 0;
    text->count = 0;
    if (!((version >= 1 && version <= 3) ||
          FAIL(error, "%s: its .npy format is version %u, but topple reads 1 to 3", name,
               version)) ||
        !byte_reader_take(reader, length_bytes, text, error))
        return NPY_FAILED;
    if (text->count < length_bytes)
        return fail_cut(name, error);
    while (text->count)
        length = length << 8 | text->items[--text->count];
    if (!(length <= NPY_MAX_HEADER_BYTES ||
          FAIL(error, "%s: an array's header has %zu bytes, beyond the limit of %d", name, length,
               NPY_MAX_HEADER_BYTES)) ||
        !byte_reader_take(reader, length, text, error))
        return NPY_FAILED;
    ARRAY_PUSH(*text, '\0');
    return text->count > length ? NPY_READ : fail_cut(name, error);
}

static void release(NpyData *data) {
    if (!data || --data->users)
        return;
    if (data->range.descriptor >= 0)
        close(data->range.descriptor);
    free(data->window.items);
    free(data);
}

static NpyOutcome take_data(ByteReader *reader, const NpyHeader *header, uint64_t *spare_bytes,
                            NpyData *data, Error *error) {
    uint64_t size = header->is_pickled ? 0 : header->bytes;
    data->slices = header->shape.rank ? header->shape.lengths[0] : 1;
    data->slice_bytes = size ? size / data->slices : 0;
    bool fits = size <= *spare_bytes && !byte_stream_is_in_place(reader->stream);
    bool is_held = fits || size <= WINDOW_BYTES || !header->shape.rank;
    *spare_bytes -= fits ? size : 0;
    ARRAY_RESERVE(data->window, fits ? size + 1 : 1);
    if (!(is_held ? byte_reader_take(reader, size, &data->window, error)
                  : byte_reader_take_range(reader, size, &data->range, error)))
        return NPY_FAILED;
    uint64_t found = is_held ? data->window.count : data->range.size;
    if (found < size) {
        error_set(error,
                  "%s: the file is cut short: an array of shape %s needs %" PRIu64
                  " bytes, but has %" PRIu64,
                  reader->stream->name, npy_shape_text(&header->shape).text, size, found);
        return NPY_CUT;
    }
    // In Fortran order, a slice of the first axis is strewn over the whole file.
    bool is_strewn = !is_held && header->is_fortran && data->slices > 1 &&
                     data->slice_bytes > header->item_bytes;
    return !is_strewn ||
                   transpose_file(&data->range, data->slice_bytes / header->item_bytes,
                                  data->slices, header->item_bytes, reader->stream->progress,
                                  error) ||
                   FAIL_PREFIXED(error, "%s: ", reader->stream->name)
               ? NPY_READ
               : NPY_FAILED;
}

static void set_strides(const NpyShape *shape, size_t first, bool is_fortran, uint64_t item_bytes,
                        uint64_t *strides) {
    for (size_t i = first; i < shape->rank; i++) {
        size_t axis = is_fortran ? i : shape->rank - 1 - (i - first);
        strides[axis] = item_bytes;
        item_bytes *= shape->lengths[axis];
    }
}

static NpyArray view_field(const NpyHeader *header, NpyField *field, NpyData *data) {
    NpyArray array = {field->name, field->type, header->shape, .offset = field->offset, data};
    field->name = NULL;
    data->users++;
    bool is_in_file = data->range.descriptor >= 0;
    array.strides[0] = data->slice_bytes;
    set_strides(&header->shape, is_in_file, header->is_fortran, header->item_bytes, array.strides);
    set_strides(&field->shape, 0, false, field->type.size, array.strides + array.shape.rank);
    for (size_t axis = 0; axis < field->shape.rank; axis++)
        array.shape.lengths[array.shape.rank++] = field->shape.lengths[axis];
    return array;
}

NpyOutcome npy_array_read(ByteReader *reader, uint64_t *spare_bytes, NpyArrays *arrays,
                          Error *error) {
    Bytes text = {0};
    NpyHeader header = {0};
    NpyOutcome outcome = take_header(reader, &text, error);
    if (outcome == NPY_READ && !npy_header_parse(&header, (const char *)text.items, error)) {
        error_prefix(error, "%s: ", reader->stream->name);
        outcome = NPY_FAILED;
    }
    NpyData *data = memory_new(1, sizeof *data);
    *data = (NpyData){.users = 1, .range.descriptor = -1};
    if (outcome == NPY_READ)
        outcome = take_data(reader, &header, spare_bytes, data, error);
    for (size_t i = 0; outcome == NPY_READ && i < header.fields.count; i++) {
        if (header.is_pickled)
            header.fields.items[i].type.kind = NPY_OBJECT;
        ARRAY_PUSH(*arrays, view_field(&header, &header.fields.items[i], data));
    }
    release(data);
    npy_header_free(&header);
    free(text.items);
    return outcome;
}

NpyArray npy_array_share(const NpyArray *array) {
    NpyArray view = *array;
    view.name = NULL;
    view.data->users++;
    return view;
}

void npy_array_free(NpyArray *array) {
    free(array->name);
    release(array->data);
    *array = (NpyArray){0};
}

static bool load_window(NpyData *data, uint64_t first, uint64_t end, Error *error) {
    if (first >= data->first && end <= data->end)
        return true;
    uint64_t ahead = first + WINDOW_BYTES / data->slice_bytes;
    data->first = first;
    data->end = ahead > data->slices ? data->slices : ahead > end ? ahead : end;
    ARRAY_RESIZE(data->window, (data->end - first) * data->slice_bytes);
    return file_read_at(data->range.descriptor, data->range.offset + first * data->slice_bytes,
                        data->window.items, data->window.count, error);
}

bool npy_array_load_slice(const NpyArray *array, uint64_t index, const uint8_t **at, Error *error) {
    NpyData *data = array->data;
    if (data->range.descriptor >= 0 && !load_window(data, index, index + 1, error))
        return false;
    *at = data->window.items + array->offset + (index - data->first) * array->strides[0];
    return true;
}

bool npy_array_load(const NpyArray *array, const uint8_t **at, Error *error) {
    NpyData *data = array->data;
    if (data->range.descriptor >= 0 && !load_window(data, 0, data->slices, error))
        return false;
    *at = data->window.items + array->offset;
    return true;
}

bool npy_array_load_run(const NpyArray *array, NpyRun run, NpyBuffer *buffer, const uint8_t **at,
                        Error *error) {
    const NpyData *data = array->data;
    uint64_t start = array->offset + run.slice * array->strides[0] + run.offset;
    if (data->range.descriptor < 0) {
        *at = data->window.items + start;
        return true;
    }
    uint64_t size = (run.count - 1) * run.stride + array->type.size;
    if (buffer->data != data || start < buffer->start ||
        start + size > buffer->start + buffer->bytes.count) {
        // With the rest of the last item, the next part's run is there too.
        uint64_t left = data->range.size - start;
        ARRAY_RESIZE(buffer->bytes, size + run.stride < left ? size + run.stride : left);
        buffer->data = data;
        buffer->start = start;
        if (!file_read_at(data->range.descriptor, data->range.offset + start, buffer->bytes.items,
                          buffer->bytes.count, error))
            return false;
    }
    *at = buffer->bytes.items + (start - buffer->start);
    return true;
}
