#include "io/video/spool.h"

#include "core/base/file_read.h"
#include "io/image/deflate.h"

bool spool_open(FrameSpool *spool, size_t frame_bytes, Error *error) {
    *spool = (FrameSpool){
        .frame_bytes = frame_bytes,
        .latest = memory_new(frame_bytes, 1),
        .difference = memory_new(frame_bytes, 1),
    };
    return output_file_open_scratch(&spool->file, error);
}

void spool_close(FrameSpool *spool) {
    output_file_discard(&spool->file);
    free(spool->latest);
    free(spool->difference);
    free(spool->compressed.items);
}

static void toggle(uint8_t *restrict bytes, const uint8_t *restrict by, size_t size) {
    enum { RUN = 32 }; // a fixed length, which compilers turn into vector instructions
    size_t i = 0;
    for (; i + RUN <= size; i += RUN)
        for (size_t k = 0; k < RUN; k++)
            bytes[i + k] ^= by[i + k];
    for (; i < size; i++)
        bytes[i] ^= by[i];
}

bool spool_write(FrameSpool *spool, const uint8_t *frame, Error *error) {
    toggle(spool->latest, frame, spool->frame_bytes);
    spool->compressed.count = 0;
    deflate_append(spool->latest, spool->frame_bytes, true, &spool->compressed);
    size_t size = spool->compressed.count;
    memcpy(spool->latest, frame, spool->frame_bytes);
    return output_file_write(&spool->file, &size, sizeof size, error) &&
           output_file_write(&spool->file, spool->compressed.items, size, error);
}

bool spool_rewind(FrameSpool *spool, Error *error) {
    memset(spool->latest, 0, spool->frame_bytes);
    spool->offset = 0;
    return output_file_sync(&spool->file, error);
}

// The stream is open only for writing, but its descriptor can also be read.
static bool take(FrameSpool *spool, void *data, size_t size, Error *error) {
    spool->offset += size;
    return descriptor_read_at(fileno(spool->file.stream), spool->offset - size, data, size, error);
}

static bool take_difference(FrameSpool *spool, Error *error) {
    Bytes *compressed = &spool->compressed;
    return take(spool, &compressed->count, sizeof compressed->count, error) &&
           (compressed->count <= compressed->capacity || FAIL(error, "it is damaged")) &&
           take(spool, compressed->items, compressed->count, error) &&
           (deflate_decode(compressed, spool->difference, spool->frame_bytes) ||
            FAIL(error, "it is damaged"));
}

bool spool_read(FrameSpool *spool, const uint8_t **frame, Error *error) {
    if (!take_difference(spool, error))
        return FAIL_WITHIN(error, "%s: ", spool->file.name);
    toggle(spool->latest, spool->difference, spool->frame_bytes);
    *frame = spool->latest;
    return true;
}
