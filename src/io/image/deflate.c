// Filtered pixels are small numbers with runs of zeros. A Huffman code and those runs give nearly
// all that a search for other matches would, and can be done a word at a time.
#include "io/image/deflate.h"

#include "io/image/huffman.h"

enum {
    END_OF_BLOCK = 256,
    SYMBOLS = HUFFMAN_MAX_SYMBOLS,
    LONGEST_CODE = 14, // bits; four of them and a part of a byte fit in a word
    SHORTEST_MATCH = 3,
    LONGEST_MATCH = 258,
    WORD = sizeof(uint64_t),
    // A zero seldom costs more than a bit or two, so a shorter run gains little.
    RUN_WORDS = 2,
    MAX_HEADER_BYTES = 300,
};

// Bytes to be sent as they are, and then zeros that repeat the last of those.
typedef struct {
    uint32_t literals, zeros;
} Stretch;

static uint64_t word_at(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// Returns how many there are.
static size_t find_stretches(const uint8_t *data, size_t size, Stretch *stretches) {
    size_t count = 0, done = 0, least = (size_t)RUN_WORDS * WORD;
    for (size_t at = WORD; at + least <= size; at += WORD) {
        if (word_at(data + at) | word_at(data + at + WORD))
            continue;
        uint64_t before = word_at(data + at - WORD), after = 0;
        size_t start = at - (before ? (size_t)__builtin_clzll(before) / 8 : WORD) + 1;
        for (at += least; at + WORD <= size && !(after = word_at(data + at));)
            at += WORD;
        size_t end = at + (after ? (size_t)__builtin_ctzll(after) / 8 : 0);
        size_t stub = (end - start) % LONGEST_MATCH;
        end -= stub < SHORTEST_MATCH ? stub : 0;
        stretches[count++] = (Stretch){(uint32_t)(start - done), (uint32_t)(end - start)};
        done = end;
    }
    stretches[count++] = (Stretch){(uint32_t)(size - done), 0};
    return count;
}

typedef struct {
    unsigned symbol, extra, extra_length;
} Match;

static inline Match match_of(unsigned length) {
    if (length == LONGEST_MATCH)
        return (Match){SYMBOLS - 1};
    unsigned excess = length - SHORTEST_MATCH, bits = 29 - (unsigned)__builtin_clz(excess | 4);
    return (Match){END_OF_BLOCK + 1 + 4 * bits + (excess >> bits), excess & ((1U << bits) - 1),
                   bits};
}

static void count_symbols(const uint8_t *data, const Stretch *stretches, size_t count,
                          uint32_t *counts) {
    // With one table, each zero would wait for the count of the one before.
    uint32_t tables[WORD][END_OF_BLOCK + 16] = {0};
    for (const Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const uint8_t *end = data + stretch->literals;
        for (; end - data >= WORD; data += WORD)
            UNROLLED for (int k = 0; k < WORD; k++) tables[k][data[k]]++;
        for (int k = 0; data < end; k++)
            tables[k][*data++]++;
        counts[SYMBOLS - 1] += stretch->zeros / LONGEST_MATCH;
        if (stretch->zeros % LONGEST_MATCH)
            counts[match_of(stretch->zeros % LONGEST_MATCH).symbol]++;
        data += stretch->zeros;
    }
    for (int k = 0; k < WORD; k++)
        for (int symbol = 0; symbol < END_OF_BLOCK; symbol++)
            counts[symbol] += tables[k][symbol];
    counts[END_OF_BLOCK] = 1;
}

typedef struct {
    uint8_t *at;
    uint64_t bits;
    unsigned length; // under 8 between calls
} BitWriter;

// At most 56 bits. It stores a whole word, so there must be room for one.
static inline void put(BitWriter *writer, uint64_t bits, unsigned length) {
    uint64_t held = writer->bits | bits << writer->length;
    length += writer->length;
    memcpy(writer->at, &held, sizeof held);
    *writer = (BitWriter){writer->at + length / 8, held >> (length & ~7U), length % 8};
}

static inline void put_word(BitWriter *writer, Codeword word) {
    put(writer, word.bits, word.length);
}

static inline void put_four(BitWriter *writer, const Codeword *code, const uint8_t *data) {
    uint64_t bits = 0;
    unsigned length = 0;
    UNROLLED for (int k = 3; k >= 0; k--) {
        bits = bits << code[data[k]].length | code[data[k]].bits;
        length += code[data[k]].length;
    }
    put(writer, bits, length);
}

// The only distance in use is 1, whose code is a single 0.
static inline void put_match(BitWriter *writer, const Codeword *code, unsigned length) {
    Match match = match_of(length);
    Codeword word = code[match.symbol];
    put(writer, word.bits | match.extra << word.length, word.length + match.extra_length + 1);
}

static BitWriter put_header(BitWriter writer, const Codeword *code) {
    static const uint8_t order[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                    11, 4,  12, 3, 13, 2, 14, 1, 15};
    enum { DISTANCES = 2, LONGEST_LENGTH_CODE = 7, NOT_LAST_AND_DYNAMIC = 4 };
    uint32_t counts[COUNT_OF(order)] = {[1] = DISTANCES};
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        counts[code[symbol].length]++;
    Codeword lengths[COUNT_OF(order)];
    huffman_make(counts, COUNT_OF(order), LONGEST_LENGTH_CODE, lengths);
    put(&writer, NOT_LAST_AND_DYNAMIC, 3);
    put(&writer, SYMBOLS - 257, 5);
    put(&writer, DISTANCES - 1, 5);
    put(&writer, COUNT_OF(order) - 4, 4);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        put(&writer, lengths[order[i]].length, 3);
    for (int symbol = 0; symbol < SYMBOLS + DISTANCES; symbol++)
        put_word(&writer, lengths[symbol < SYMBOLS ? code[symbol].length : 1]);
    return writer;
}

static BitWriter put_stretches(BitWriter writer, const Codeword *code, const uint8_t *data,
                               const Stretch *stretches, size_t count) {
    for (const Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        const uint8_t *end = data + stretch->literals;
        for (; end - data >= 4; data += 4)
            put_four(&writer, code, data);
        while (data < end)
            put_word(&writer, code[*data++]);
        for (unsigned left = stretch->zeros, length; left; left -= length) {
            length = left < LONGEST_MATCH ? left : LONGEST_MATCH;
            put_match(&writer, code, length);
        }
        data += stretch->zeros;
    }
    return writer;
}

void deflate_piece(const uint8_t *data, size_t size, Bytes *output) {
    Stretch *stretches = memory_require(malloc((size / RUN_WORDS / WORD + 1) * sizeof *stretches));
    size_t count = find_stretches(data, size, stretches);
    uint32_t counts[SYMBOLS] = {0};
    count_symbols(data, stretches, count, counts);
    Codeword code[SYMBOLS];
    huffman_make(counts, SYMBOLS, LONGEST_CODE, code);

    enum { MAX_BITS_AFTER_A_MATCH = 6 };
    size_t most_bits = 0;
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        most_bits += (size_t)counts[symbol] *
                     (code[symbol].length + (symbol > END_OF_BLOCK ? MAX_BITS_AFTER_A_MATCH : 0U));
    ARRAY_RESERVE(*output, output->count + MAX_HEADER_BYTES + most_bits / 8);
    BitWriter writer = put_header((BitWriter){output->items + output->count}, code);
    writer = put_stretches(writer, code, data, stretches, count);
    put_word(&writer, code[END_OF_BLOCK]);
    // An empty stored block comes to the end of a byte.
    put(&writer, 0, 3);
    put(&writer, 0, -writer.length % 8);
    put(&writer, 0xffff0000, 32);
    output->count = (size_t)(writer.at - output->items);
    free(stretches);
}
