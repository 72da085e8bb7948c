// The shuffle table for real_compress, where there is no compress instruction. See lanes.h.
#pragma once

// The positions of a four-bit number's set bits, one in each byte, lowest first.
static inline uint32_t nibble_positions(unsigned nibble) {
    static const uint32_t positions[16] = {0,      0,        0x01,     0x0100,    0x02,   0x0200,
                                           0x0201, 0x020100, 0x03,     0x0300,    0x0301, 0x030100,
                                           0x0302, 0x030200, 0x030201, 0x03020100};
    return positions[nibble];
}

static inline unsigned nibble_count(unsigned nibble) {
    return (unsigned)(0x4332322132212110U >> 4 * nibble & 15);
}
