// libFuzzer's entry points. TOPPLE_FUZZ names the target.
#include "core/math/random.h"
#include "io/tpk/format.h"
#include "tests/fuzz/targets.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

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

static size_t pick(Random *random, size_t count) {
    return (size_t)random_uniform(random, 0, (double)count);
}

// Changes of bytes seldom give these, which pass a check for sense and may still do harm.
static const char *pick_extreme(Random *random) {
    static const char *const extremes[] = {"0",    "-1",   "1e-6",  "1e-30", "1e-300",
                                           "1e4",  "1e9",  "-1e9",  "1e18",  "1e29",
                                           "1e39", "9e99", "1e300", "65536", "2147483647"};
    return extremes[pick(random, COUNT_OF(extremes))];
}

// Takes the next eight bytes that look like a double of everyday size.
static void replace_double(uint8_t *data, size_t size, Random *random) {
    double value;
    for (size_t at = pick(random, size); at + sizeof value <= size; at++) {
        memcpy(&value, data + at, sizeof value);
        if (fabs(value) > 1e-3 && fabs(value) < 1e4) {
            value = strtod(pick_extreme(random), NULL);
            memcpy(data + at, &value, sizeof value);
            return;
        }
    }
}

static bool is_in_number(uint8_t byte) { return byte && strchr("0123456789.-", byte); }

static size_t replace_digits(uint8_t *data, size_t size, size_t max_size, Random *random) {
    size_t start = pick(random, size);
    while (start < size && (!is_in_number(data[start]) || (start && is_in_number(data[start - 1]))))
        start++;
    size_t end = start;
    while (end < size && is_in_number(data[end]))
        end++;
    const char *extreme = pick_extreme(random);
    size_t length = strlen(extreme), changed = size - (end - start) + length;
    if (changed > max_size)
        return size;
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[start + i] = (uint8_t)extreme[i];
    return changed;
}

static size_t mutate(uint8_t *data, size_t size, size_t max_size, Random *random) {
    return pick(random, 4) ? LLVMFuzzerMutate(data, size, max_size)
                           : replace_digits(data, size, max_size, random);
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
        chosen = pick(random, ++seen) ? chosen : at;
    }
    return chosen;
}

// Changes one chunk's payload, and its size to match, so that the chunks after it stay in
// step.
static size_t mutate_chunk(uint8_t *data, size_t size, size_t max_size, size_t at, Random *random) {
    ChunkHeader header;
    memcpy(&header, data + at, sizeof header);
    uint8_t *payload = data + at + sizeof header;
    size_t others = size - header.size;
    Bytes rest = fuzz_copy(payload + header.size, others - at - sizeof header);
    header.size = mutate(payload, header.size, max_size - others, random);
    memcpy(data + at, &header, sizeof header);
    memcpy(payload + header.size, rest.items, rest.count);
    free(rest.items);
    return others + header.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    Random random = {seed};
    if (target == fuzz_keyframes && !pick(&random, 3)) {
        replace_double(data, size, &random);
        return size;
    }
    bool by_chunk = target == fuzz_keyframes && size < max_size && pick(&random, 8);
    size_t at = by_chunk ? choose_chunk(data, size, &random) : 0;
    return at ? mutate_chunk(data, size, max_size, at, &random)
              : mutate(data, size, max_size, &random);
}
