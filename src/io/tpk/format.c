// The CRC-32 of chunks, the framing of blocks, and checks on the records' sizes.
#include "io/tpk/format.h"

#include <isa-l/crc.h>

_Static_assert(sizeof(ChunkHeader) == 32 && sizeof(HeadRecord) == 40 && sizeof(BodyRecord) == 104 &&
                   sizeof(BlockHeader) == 16 && sizeof(BounceRecord) == 168 && sizeof(Tint) == 48 &&
                   sizeof(ImpactRecord) == 64,
               "these sizes are part of the file format");

uint32_t tpk_crc_on(uint32_t crc, const void *data, size_t size) {
    return size ? crc32_gzip_refl(crc, data, size) : crc;
}

size_t tpk_begin_block(Bytes *payload) {
    bytes_append(payload, &(BlockHeader){0}, sizeof(BlockHeader));
    return payload->count - sizeof(BlockHeader);
}

void tpk_end_block(Bytes *payload, size_t start, uint32_t tag, uint32_t flags) {
    BlockHeader block = {tag, flags, payload->count - start - sizeof block};
    memcpy(payload->items + start, &block, sizeof block);
}

const uint8_t *tpk_take_block(ByteCursor *cursor, BlockHeader *block) {
    return cursor_copy(cursor, block, sizeof *block) ? cursor_take(cursor, block->size) : NULL;
}
