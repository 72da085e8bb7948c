// Packs and unpacks one texel; see TexelFormat.
#pragma once

#include "core/model/texture.h"

// Values that can be averaged. For normals and slopes, the third is the mean square of the others.
typedef float Texel __attribute__((vector_size(4 * sizeof(float))));
typedef int32_t TexelFields __attribute__((vector_size(4 * sizeof(int32_t))));

// Ties go to the even number, or each level would be brighter than the last.
static inline TexelFields texel_round(Texel values) {
    return __builtin_convertvector((values + 0x1.8p23f) - 0x1.8p23f, TexelFields);
}

static inline Texel texel_from_fields(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    TexelFields fields = {(int32_t)a, (int32_t)b, (int32_t)c, (int32_t)d};
    return __builtin_convertvector(fields, Texel);
}

static inline float texel_clamp(float value, float high) {
    return value > 0 ? value < high ? value : high : 0;
}

static inline uint32_t texel_pack_color(Texel color) {
    Texel roots = {sqrtf(color[0]), sqrtf(color[1]), sqrtf(color[2])};
    uint32_t exponent = 0;
    for (; exponent < 3 && (roots[0] > 1.0004f || roots[1] > 1.0004f || roots[2] > 1.0004f);
         exponent++)
        roots *= 0.25f;
    for (int k = 0; exponent == 3 && k < 3; k++)
        roots[k] = texel_clamp(roots[k], 1);
    TexelFields fields = texel_round(roots * (float)COLOR_TEXEL_MAX);
    return (uint32_t)(fields[0] | fields[1] << 10 | fields[2] << 20) | exponent << 30;
}

static inline uint32_t texel_pack_signed(float x, float y, float deviation) {
    TexelFields fields = texel_round((Texel){x + 1, y + 1, deviation} *
                                     (Texel){SIGNED_TEXEL_MAX, SIGNED_TEXEL_MAX, 255});
    return (uint32_t)(fields[0] | fields[1] << 12) | (uint32_t)fields[2] << 24;
}

static inline uint32_t texel_pack(TexelFormat format, Texel texel) {
    if (format == TEXELS_COLOR)
        return texel_pack_color(texel);
    if (format != TEXELS_DATA) {
        float variance = texel[2] - texel[0] * texel[0] - texel[1] * texel[1];
        return texel_pack_signed(texel[0], texel[1], sqrtf(texel_clamp(variance, 1)));
    }
    TexelFields bytes = texel_round(texel * 255);
    return (uint32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16) | (uint32_t)bytes[3] << 24;
}

static inline Texel texel_unpack(TexelFormat format, uint32_t bits) {
    if (format == TEXELS_DATA)
        return texel_from_fields(bits & 255, bits >> 8 & 255, bits >> 16 & 255, bits >> 24) *
               (1.f / 255);
    if (format == TEXELS_COLOR) {
        Texel roots = texel_from_fields(bits & 1023, bits >> 10 & 1023, bits >> 20 & 1023, 0) *
                      ((float)(1 << 2 * (bits >> 30)) * (1.f / COLOR_TEXEL_MAX));
        return roots * roots;
    }
    Texel texel = (texel_from_fields(bits & 4095, bits >> 12 & 4095, bits >> 24, 0) -
                   (Texel){SIGNED_TEXEL_MAX, SIGNED_TEXEL_MAX}) *
                  (Texel){1.f / SIGNED_TEXEL_MAX, 1.f / SIGNED_TEXEL_MAX, 1.f / 255},
          squares = texel * texel;
    texel[2] = squares[0] + squares[1] + squares[2];
    return texel;
}
