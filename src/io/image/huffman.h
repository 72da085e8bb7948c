// Prefix codes as DEFLATE defines them (RFC 1951, 3.2.2).
#pragma once

#include <stdint.h>

enum { HUFFMAN_MAX_SYMBOLS = 286 };

typedef struct {
    uint16_t bits; // the first to be sent is the lowest
    uint16_t length;
} Codeword;

// A complete code for the symbols whose count is not 0, of which there must be at least two, and
// at most 2^longest.
void huffman_make(const uint32_t *counts, int symbols, int longest, Codeword *code);
