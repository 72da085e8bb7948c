// Numbers as text, for scenes and exported tables.
#pragma once

#include "core/base/memory.h"

enum { NUMBER_TEXT_BYTES = 32 };

// A short decimal that reads back as the same double.
void number_to_text(double number, char text[NUMBER_TEXT_BYTES]);

// Appends the separator, and the number as %.12g prints it but with no -0. Twelve digits show a
// micrometre at 100 km, and hide rounding such as 0.30000000000000004.
void text_append_cell(Bytes *row, char separator, double number);
