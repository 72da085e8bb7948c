// PNG's filters, which turn rows into their differences from a guess, for the compressor.
#pragma once

#include "core/model/image.h"

// Writes the rows from `top` up to `bottom`, each led by its filter's number.
void png_filter_rows(const Image *image, int top, int bottom, uint8_t *filtered);
