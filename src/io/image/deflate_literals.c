// Huffman-only DEFLATE, for the filtered rows of noisy pictures. ISA-L builds the code, but has no
// way to skip its search for matches, which takes four times as long as this and saves a tenth.
#include "io/image/deflate.h"

#include <isa-l/igzip_lib.h>

enum {
    END_OF_BLOCK = 256,
    MAX_CODE_BITS = 15,
    MAX_PUT_BITS = 56,
    SAMPLE_STRIDE = 29, // bytes; a prime, so that every channel is sampled
    MIN_BYTES = 1 << 14 // fewer would give too few samples
};

// Where more of the bytes are zero, the picture is smooth, and matches save much and cost little.
#define MAX_ZERO_FRACTION 0.6

#define EACH_BYTE(value) (0x0101010101010101U * (value))

typedef struct {
    uint8_t *at;
    uint64_t bits;
    unsigned length; // under 8 between calls
} BitWriter;

// It stores a whole word, so there must be room for one.
static inline void put_bits(BitWriter *writer, uint64_t bits, unsigned length) {
    uint64_t held = writer->bits | bits << writer->length;
    length += writer->length;
    memcpy(writer->at, &held, sizeof held);
    *writer = (BitWriter){writer->at + length / 8, held >> (length & ~7U), length % 8};
}

typedef struct {
    struct isal_hufftables literals;
    // For two bytes from -8 to 7, by their low nibbles.
    uint32_t pair_bits[256];
    uint8_t pair_lengths[256];
} Code;

static void add_pairs(Code *code) {
    const uint16_t *bits = code->literals.lit_table;
    const uint8_t *lengths = code->literals.lit_table_sizes;
    for (unsigned pair = 0; pair < 256; pair++) {
        uint8_t first = (uint8_t)(((pair & 15) ^ 8) - 8), second = (uint8_t)((pair >> 4 ^ 8) - 8);
        code->pair_bits[pair] = bits[first] | (uint32_t)bits[second] << lengths[first];
        code->pair_lengths[pair] = (uint8_t)(lengths[first] + lengths[second]);
    }
}

// Every byte gets a codeword, even one that the sample missed.
static bool build_code(const uint8_t *data, size_t size, Code *code) {
    struct isal_huff_histogram histogram;
    memset(&histogram, 0, offsetof(struct isal_huff_histogram, hash_table));
    for (size_t i = 0; i < size; i += SAMPLE_STRIDE)
        histogram.lit_len_histogram[data[i]] += SAMPLE_STRIDE;
    if ((double)histogram.lit_len_histogram[0] > MAX_ZERO_FRACTION * (double)size ||
        isal_create_hufftables(&code->literals, &histogram) != 0)
        return false;
    add_pairs(code);
    return true;
}

static inline void put_literal(BitWriter *writer, const Code *code, unsigned symbol) {
    put_bits(writer, code->literals.lit_table[symbol], code->literals.lit_table_sizes[symbol]);
}

// Nine words in ten have only bytes from -8 to 7, whose codewords fit in one word again.
static inline bool put_small_word(BitWriter *writer, const Code *code, uint64_t word) {
    if ((word ^ word << 1) & EACH_BYTE(0xf0))
        return false;
    word &= EACH_BYTE(0x0f);
    word |= word >> 4;
    uint64_t bits = 0;
    unsigned length = 0;
    UNROLLED for (int k = 3; k >= 0; k--) {
        uint8_t pair = (uint8_t)(word >> 16 * k);
        bits = bits << code->pair_lengths[pair] | code->pair_bits[pair];
        length += code->pair_lengths[pair];
    }
    if (length > MAX_PUT_BITS)
        return false;
    put_bits(writer, bits, length);
    return true;
}

static BitWriter put_literals(BitWriter writer, const Code *code, const uint8_t *data,
                              size_t size) {
    const uint8_t *end = data + size;
    for (uint64_t word; (size_t)(end - data) >= sizeof word; data += sizeof word) {
        memcpy(&word, data, sizeof word);
        if (__builtin_expect(!put_small_word(&writer, code, word), 0))
            UNROLLED for (size_t k = 0; k < sizeof word; k++) put_literal(&writer, code, data[k]);
    }
    while (data < end)
        put_literal(&writer, code, *data++);
    return writer;
}

bool deflate_append_literals(const uint8_t *data, size_t size, Bytes *output) {
    Code code;
    if (size < MIN_BYTES || !build_code(data, size, &code))
        return false;
    const struct isal_hufftables *tables = &code.literals;
    ARRAY_RESERVE(*output, output->count + size * MAX_CODE_BITS / 8 + 2 * ISAL_DEF_MAX_HDR_SIZE);
    BitWriter writer = {output->items + output->count};
    for (uint32_t i = 0; i < tables->deflate_hdr_count; i++)
        put_bits(&writer, tables->deflate_hdr[i] & (i ? 0xff : 0xfe), 8); // not the final block
    put_bits(&writer,
             tables->deflate_hdr[tables->deflate_hdr_count] &
                 ((1U << tables->deflate_hdr_extra_bits) - 1),
             tables->deflate_hdr_extra_bits);
    writer = put_literals(writer, &code, data, size);
    put_literal(&writer, &code, END_OF_BLOCK);
    // An empty stored block comes to the end of a byte.
    put_bits(&writer, 0, 3);
    put_bits(&writer, 0, -writer.length % 8);
    put_bits(&writer, 0xffff0000, 32);
    output->count = (size_t)(writer.at - output->items);
    return true;
}
