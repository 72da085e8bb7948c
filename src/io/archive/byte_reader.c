#include "io/archive/byte_reader.h"

#include "core/base/output_file.h"

#include <errno.h>
#include <fcntl.h>

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

// Gives a piece of the block, of at most `wanted` bytes. It is empty only at the end.
static bool next_piece(ByteReader *reader, uint64_t wanted, Bytes *piece, Error *error) {
    Bytes *block = reader->block;
    if (reader->used == block->count && !reader->stream->at_end) {
        reader->used = block->count = 0;
        if (!byte_stream_read(reader->stream, block, error))
            return false;
    }
    *piece = (Bytes){block->items + reader->used, smaller(wanted, block->count - reader->used)};
    reader->used += piece->count;
    return true;
}

bool byte_reader_take(ByteReader *reader, uint64_t size, Bytes *bytes, Error *error) {
    for (Bytes piece = {.count = 1}; size && piece.count; size -= piece.count) {
        if (!next_piece(reader, size, &piece, error))
            return false;
        ARRAY_APPEND(*bytes, piece);
    }
    return true;
}

static FileRange skip_in_place(ByteReader *reader, uint64_t size) {
    ByteStream *stream = reader->stream;
    uint64_t buffered = reader->block->count - reader->used, start = stream->bytes_read - buffered;
    size = smaller(size, stream->file_size - start);
    reader->used += smaller(size, buffered);
    stream->bytes_read += size - smaller(size, buffered);
    return (FileRange){stream->descriptor, stream->file_offset + start, size};
}

static bool copy_to_scratch(ByteReader *reader, uint64_t size, OutputFile *scratch,
                            FileRange *range, Error *error) {
    if (!output_file_open_scratch(scratch, error))
        return false;
    *range = (FileRange){fileno(scratch->stream)};
    for (Bytes piece = {.count = 1}; range->size < size && piece.count; range->size += piece.count)
        if (!next_piece(reader, size - range->size, &piece, error) ||
            !output_file_write(scratch, piece.items, piece.count, error))
            return false;
    return output_file_flush(scratch, error);
}

bool byte_reader_take_range(ByteReader *reader, uint64_t size, FileRange *range, Error *error) {
    OutputFile scratch = {0};
    bool ok = true;
    if (byte_stream_is_in_place(reader->stream))
        *range = skip_in_place(reader, size);
    else
        ok = copy_to_scratch(reader, size, &scratch, range, error);
    range->descriptor = ok ? fcntl(range->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    if (ok && range->descriptor < 0)
        ok = FAIL(error, "%s: cannot open: %s", reader->stream->name, strerror(errno));
    output_file_discard(&scratch);
    return ok;
}
