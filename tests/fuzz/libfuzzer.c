// libFuzzer's entry points. TOPPLE_FUZZ names the target.
#include "keyframes/format.h"
#include "math/random.h"
#include "tests/fuzz/targets.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static FuzzFunction *target;

int LLVMFuzzerInitialize(int *count, char ***words) {
    const char *name = getenv("TOPPLE_FUZZ");
    for (const FuzzTarget *row = FUZZ_TARGETS; name && row->name; row++)
        target = strcmp(row->name, name) == 0 ? row->run : target;
    if (target)
        return 0;
    fputs("Set TOPPLE_FUZZ to the name of a folder in tests/fuzz/corpus.\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target(data, size);
    return 0;
}

// The offset of one whole chunk, or 0 if there is none.
static size_t choose_chunk(const uint8_t *data, size_t size, Random *random) {
    ChunkHeader header;
    size_t chosen = 0, seen = 0;
    for (size_t at = TPK_SIGNATURE_BYTES; at + sizeof header <= size;
         at += sizeof header + header.size) {
        memcpy(&header, data + at, sizeof header);
        if (header.size > size - at - sizeof header)
            break;
        chosen = random_between(random, 0, (double)++seen) < 1 ? at : chosen;
    }
    return chosen;
}

// Changes one chunk's payload, and its size to match, so that the chunks after it stay in step.
static size_t mutate_chunk(uint8_t *data, size_t size, size_t most, size_t at) {
    ChunkHeader header;
    memcpy(&header, data + at, sizeof header);
    uint8_t *payload = data + at + sizeof header;
    size_t others = size - header.size;
    Bytes rest = fuzz_copy(payload + header.size, others - at - sizeof header);
    header.size = LLVMFuzzerMutate(payload, header.size, most - others);
    memcpy(data + at, &header, sizeof header);
    memcpy(payload + header.size, rest.items, rest.count);
    free(rest.items);
    return others + header.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    bool by_chunk = target == fuzz_keyframes && size < most && seed % 8;
    size_t at = by_chunk ? choose_chunk(data, size, &(Random){seed}) : 0;
    return at ? mutate_chunk(data, size, most, at) : LLVMFuzzerMutate(data, size, most);
}
