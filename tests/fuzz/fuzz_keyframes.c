// A .tpk file. Its checksums are put right first, so that changes reach what lies behind them.
#include "io/tpk/format.h"
#include "tests/fuzz/targets.h"

static void mend_checksums(Bytes *file) {
    ChunkHeader header;
    for (size_t at = TPK_SIGNATURE_BYTES; at + sizeof header <= file->count;) {
        memcpy(&header, file->items + at, sizeof header);
        bool is_whole = header.size <= file->count - at - sizeof header;
        if (is_whole)
            header.payload_crc = tpk_crc(file->items + at + sizeof header, header.size);
        header.header_crc = tpk_crc(&header, offsetof(ChunkHeader, header_crc));
        memcpy(file->items + at, &header, sizeof header);
        at = is_whole ? at + sizeof header + header.size : file->count;
    }
}

bool fuzz_keyframes(const uint8_t *data, size_t size) {
    Bytes file = fuzz_copy(data, size);
    mend_checksums(&file);
    bool ok = fuzz_run("run.tpk", file.items, file.count, NULL);
    free(file.items);
    return ok;
}
