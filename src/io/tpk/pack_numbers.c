// Chooses and writes the coding of a list of doubles. zstd does not see the decimals in
// them: it only halves positions of six digits, at 70 MB/s, and reads them back at 450 MB/s.
#include "io/tpk/packed_layout.h"

#include <math.h>

enum {
    MAX_ENTRIES = 64, // in a dictionary
    SAMPLES = 32,
    MAX_MEAN_BITS = 54, // of a coding that is worth a trial
};

// A double holds such whole numbers exactly.
#define MAX_WHOLE 1e15
// Adding this and taking it away rounds one to the nearest.
#define ROUNDER 0x1.8p52

// One way to store a list.
typedef struct {
    PackHeader header;
    DecimalHeader decimal;
    uint64_t codes[MAX_PACKED_NUMBERS];  // with any base
    uint16_t places[MAX_PACKED_NUMBERS]; // of the entries in the list
    size_t bytes;
} Packing;

static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint8_t width_of(uint64_t largest) {
    return (uint8_t)(largest ? 64 - __builtin_clzll(largest) : 0);
}

static bool try_dictionary(const double *numbers, size_t count, Packing *packing) {
    uint8_t slots[256] = {0}; // a hash table of codes, counted from 1
    uint32_t entries = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = bits_of(numbers[i]);
        uint8_t slot = (uint8_t)((bits ^ bits >> 32) * 0x9e3779b97f4a7c15 >> 56);
        while (slots[slot] && bits_of(numbers[packing->places[slots[slot] - 1]]) != bits)
            slot++;
        if (!slots[slot]) {
            if (entries == MAX_ENTRIES)
                return false;
            packing->places[entries++] = (uint16_t)i;
            slots[slot] = (uint8_t)entries;
        }
        packing->codes[i] = slots[slot] - 1U;
    }
    packing->header = (PackHeader){CODING_DICTIONARY, width_of(entries - 1), .entries = entries};
    packing->bytes = entries * sizeof(double) + code_bytes(count, packing->header.width);
    return true;
}

static inline double if_exact(double whole, double back, double number) {
    return __builtin_expect(bits_of(back) == bits_of(number) && fabs(whole) < MAX_WHOLE, true)
               ? whole
               : NAN;
}

// For each number, the whole one that gives back the same bits, or else NaN.
static void to_wholes(const double *numbers, size_t count, DecimalHeader decimal, double ten,
                      double *restrict wholes) {
    double gain = ten / decimal.scale;
    for (size_t i = 0; i < count; i += 2) {
        size_t next = i + (i + 1 < count);
        Pair whole =
            ((Pair){numbers[i], numbers[next]} - decimal.offset) * gain + ROUNDER - ROUNDER;
        Pair back = decimal_numbers(decimal, ten, whole);
        wholes[i] = if_exact(whole[0], back[0], numbers[i]);
        wholes[next] = if_exact(whole[1], back[1], numbers[next]);
    }
}

static size_t count_misses(const double *sample, size_t count, DecimalHeader decimal, double ten) {
    double wholes[SAMPLES];
    to_wholes(sample, count, decimal, ten, wholes);
    size_t misses = 0;
    for (size_t i = 0; i < count; i++)
        misses += isnan(wholes[i]) != 0;
    return misses;
}

// The count that makes a sample shortest, or -1 if none is likely to beat plain numbers.
static int choose_decimals(const double *numbers, size_t count, DecimalHeader decimal) {
    size_t samples = count < SAMPLES ? count : SAMPLES;
    double sample[SAMPLES], min = INFINITY, max = -INFINITY;
    for (size_t i = 0; i < samples; i++) {
        sample[i] = numbers[count < SAMPLES ? i : i * count / SAMPLES];
        double fraction = (sample[i] - decimal.offset) / decimal.scale;
        min = fraction < min ? fraction : min;
        max = fraction > max ? fraction : max;
    }
    // What does not fit the most decimals fits no fewer, and that rules out most computed numbers.
    int most = 0, best = -1;
    while (most < MAX_DECIMALS && (max > -min ? max : -min) * TENS[most + 1] < MAX_WHOLE / 10)
        most++;
    if (2 * count_misses(sample, samples, decimal, TENS[most]) > samples)
        return -1;
    int fewest = 0;
    for (int enough = most; fewest < enough;) {
        int middle = (fewest + enough) / 2;
        if (2 * count_misses(sample, samples, decimal, TENS[middle]) > samples)
            fewest = middle + 1;
        else
            enough = middle;
    }
    size_t least = MAX_MEAN_BITS * samples;
    for (int decimals = fewest; decimals <= most; decimals++) {
        double range = (max - min) * TENS[decimals];
        size_t bits = samples * (range >= 0 && range < MAX_WHOLE ? width_of((uint64_t)range) : 64);
        if (bits >= least)
            break;
        bits += count_misses(sample, samples, decimal, TENS[decimals]) * 8 * EXCEPTION_BYTES;
        best = bits < least ? decimals : best;
        least = bits < least ? bits : least;
    }
    return best;
}

static bool try_decimal(const double *numbers, size_t count, AffineHint hint, Packing *packing) {
    DecimalHeader decimal = {0, hint.offset, hint.scale};
    int decimals = choose_decimals(numbers, count, decimal);
    if (decimals < 0)
        return false;
    // Ids and names mostly count up by one.
    uint8_t step = count > 2 && !decimals && numbers[count / 2] == numbers[count / 2 - 1] + 1 &&
                   numbers[count - 1] - numbers[0] >= (double)(count - 1);
    double wholes[MAX_PACKED_NUMBERS];
    to_wholes(numbers, count, decimal, TENS[decimals], wholes);
    uint32_t exceptions = 0;
    int64_t min = INT64_MAX, max = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        if (isnan(wholes[i])) {
            packing->places[exceptions++] = (uint16_t)i;
            continue;
        }
        int64_t whole = (int64_t)wholes[i] - (int64_t)(step * i);
        min = whole < min ? whole : min;
        max = whole > max ? whole : max;
        packing->codes[i] = (uint64_t)whole;
    }
    for (size_t i = 0; i < exceptions; i++)
        packing->codes[packing->places[i]] = (uint64_t)min;
    // The sample had a number that fits, so there is a minimum.
    decimal.base = min;
    packing->decimal = decimal;
    packing->header = (PackHeader){CODING_DECIMAL, width_of((uint64_t)(max - min)),
                                   (uint8_t)decimals, step, exceptions};
    packing->bytes = sizeof decimal + code_bytes(count, packing->header.width) +
                     (size_t)exceptions * EXCEPTION_BYTES;
    return true;
}

static void write_codes(const uint64_t *codes, uint64_t base, size_t count, unsigned width,
                        Bytes *payload) {
    size_t size = code_bytes(count, width);
    ARRAY_RESERVE(*payload, payload->count + size);
    uint8_t *to = payload->items + payload->count;
    memset(to, 0, size);
    uint64_t pending = 0;
    for (size_t i = 0, bits = 0; width && i < count; i++) {
        pending |= (codes[i] - base) << bits;
        memcpy(to, &pending, sizeof pending);
        bits += width;
        to += bits / 8;
        pending >>= bits / 8 * 8;
        bits %= 8;
    }
    payload->count += size;
}

static void write_packing(const double *numbers, size_t count, const Packing *packing,
                          Bytes *payload) {
    bool is_decimal = packing->header.coding == CODING_DECIMAL;
    bytes_append(payload, &packing->header, sizeof packing->header);
    if (is_decimal)
        bytes_append(payload, &packing->decimal, sizeof packing->decimal);
    for (size_t i = 0; i < packing->header.entries; i++) {
        if (is_decimal)
            bytes_append(payload, &packing->places[i], sizeof(uint16_t));
        bytes_append(payload, &numbers[packing->places[i]], sizeof(double));
    }
    write_codes(packing->codes, is_decimal ? (uint64_t)packing->decimal.base : 0, count,
                packing->header.width, payload);
}

static bool is_constant(const double *numbers, size_t count) {
    return memcmp((const void *)numbers, (const void *)(numbers + 1),
                  (count - 1) * sizeof *numbers) == 0;
}

// NaN is left to the other codings, as processors convert its bits differently.
static bool try_floats(const double *numbers, size_t count, float *floats) {
    typedef float FloatPair __attribute__((vector_size(8)));
    typedef int64_t MaskPair __attribute__((vector_size(16)));
    floats[count - 1] = (float)numbers[count - 1];
    if (floats[count - 1] != numbers[count - 1])
        return false;
    MaskPair differs = {0};
    for (size_t i = 0; i + 1 < count; i += 2) {
        Pair pair = {numbers[i], numbers[i + 1]};
        FloatPair narrow = __builtin_convertvector(pair, FloatPair);
        memcpy(floats + i, &narrow, sizeof narrow);
        differs |= (MaskPair)(__builtin_convertvector(narrow, Pair) != pair);
    }
    return !(differs[0] | differs[1]);
}

// Computed floats differ, fill their bits and are not whole, so no other coding is worth a trial.
static bool look_computed(const float *floats, size_t count) {
    enum { LOOKED_AT = 8 };
    int full = 0;
    for (size_t i = 0; count > LOOKED_AT && i < LOOKED_AT; i++) {
        uint32_t bits;
        memcpy(&bits, &floats[i], sizeof bits);
        full += (bits & 0xff) && floats[i] != floats[i] + ROUNDER - ROUNDER;
        for (size_t k = 0; k < i; k++)
            if (floats[k] == floats[i])
                return false;
    }
    return full >= LOOKED_AT / 2;
}

void tpk_pack_numbers(const double *numbers, size_t count, AffineHint hint, Bytes *payload) {
    Packing trials[2], *trial = trials;
    const Packing *best = NULL;
    size_t least = count * sizeof *numbers;
    count = is_constant(numbers, count) ? 1 : count; // its codes take no bits
    float floats[MAX_PACKED_NUMBERS];
    bool are_floats = count > 1 && try_floats(numbers, count, floats);
    least = are_floats ? count * sizeof *floats : least;
    int ways = are_floats && look_computed(floats, count) ? 0 : 3;
    // One that takes a byte or so for each number is good enough.
    for (int way = 0; way < ways && least > count + sizeof(double); way++) {
        bool works = way == 0   ? try_dictionary(numbers, count, trial)
                     : way == 1 ? try_decimal(numbers, count, (AffineHint){0, 1}, trial)
                                : least > 5 * count && hint.scale != 0 &&
                                      try_decimal(numbers, count, hint, trial);
        if (works && trial->bytes < least) {
            least = trial->bytes;
            best = trial;
            trial = trials + (trial == trials);
        }
    }
    if (best) {
        write_packing(numbers, count, best, payload);
    } else if (are_floats) {
        bytes_append(payload, &(PackHeader){CODING_FLOAT}, sizeof(PackHeader));
        bytes_append(payload, floats, count * sizeof *floats);
    } else {
        bytes_append(payload, &(PackHeader){CODING_PLAIN}, sizeof(PackHeader));
        bytes_append(payload, numbers, count * sizeof *numbers);
    }
}
