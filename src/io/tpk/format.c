// The CRC-32 of chunks, and checks on the records' sizes.
#include "io/tpk/format.h"

#include <isa-l/crc.h>

_Static_assert(sizeof(ChunkHeader) == 32 && sizeof(HeadRecord) == 40 && sizeof(BodyRecord) == 104 &&
                   sizeof(BlockHeader) == 16 && sizeof(BounceRecord) == 168 && sizeof(Tint) == 48 &&
                   sizeof(ImpactRecord) == 64,
               "these sizes are part of the file format");

uint32_t tpk_crc_on(uint32_t crc, const void *data, size_t size) {
    return size ? crc32_gzip_refl(crc, data, size) : crc;
}
