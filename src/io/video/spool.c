#include "io/video/spool.h"

#include "core/base/file_read.h"
#include "io/image/deflate.h"

bool spool_open(FrameSpool *spool, size_t frame_bytes, Error *error) {
    *spool = (FrameSpool){
        .frame_bytes = frame_bytes,
        .previous = memory_new(frame_bytes, 1),
        .delta = memory_new(frame_bytes, 1),
    };
    return output_file_open_scratch(&spool->file, error);
}

void spool_close(FrameSpool *spool) {
    output_file_discard(&spool->file);
    free(spool->previous);
    free(spool->delta);
    free(spool->compressed.items);
}

static void xor_bytes(uint8_t *restrict bytes, const uint8_t *restrict other, size_t size) {
    enum { BLOCK = 32 }; // a fixed length, which compilers vectorise
    size_t i = 0;
    for (; i + BLOCK <= size; i += BLOCK)
        for (size_t k = 0; k < BLOCK; k++)
            bytes[i + k] ^= other[i + k];
    for (; i < size; i++)
        bytes[i] ^= other[i];
}

bool spool_write(FrameSpool *spool, const uint8_t *frame, Error *error) {
    xor_bytes(spool->previous, frame, spool->frame_bytes);
    spool->compressed.count = 0;
    deflate_append(spool->previous, spool->frame_bytes, true, &spool->compressed);
    size_t size = spool->compressed.count;
    memcpy(spool->previous, frame, spool->frame_bytes);
    return output_file_write(&spool->file, &size, sizeof size, error) &&
           output_file_write(&spool->file, spool->compressed.items, size, error);
}

bool spool_rewind(FrameSpool *spool, Error *error) {
    memset(spool->previous, 0, spool->frame_bytes);
    spool->offset = 0;
    return output_file_sync(&spool->file, error);
}

// The stream is open only for writing, but its descriptor can also be read.
static bool read_next(FrameSpool *spool, void *data, size_t size, Error *error) {
    spool->offset += size;
    return file_read_at(fileno(spool->file.stream), spool->offset - size, data, size, error);
}

static bool read_delta(FrameSpool *spool, Error *error) {
    Bytes *compressed = &spool->compressed;
    return read_next(spool, &compressed->count, sizeof compressed->count, error) &&
           (compressed->count <= compressed->capacity || FAIL(error, "it is damaged")) &&
           read_next(spool, compressed->items, compressed->count, error) &&
           (deflate_decode(compressed, spool->delta, spool->frame_bytes) ||
            FAIL(error, "it is damaged"));
}

bool spool_read(FrameSpool *spool, const uint8_t **frame, Error *error) {
    if (!read_delta(spool, error))
        return FAIL_PREFIXED(error, "%s: ", spool->file.name);
    xor_bytes(spool->previous, spool->delta, spool->frame_bytes);
    *frame = spool->previous;
    return true;
}
