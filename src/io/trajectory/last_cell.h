// A file with no final line end may have stopped in the middle of its last number, which would then
// be read as another. The same column in earlier rows shows how long it should be.
#pragma once

#include "io/trajectory/string_view.h"

// A zeroed LastCell has seen no rows.
typedef struct {
    size_t rows, least_places, most_places, most_digits;
    bool has_exponent;
    size_t previous_length;
    char previous[32];
} LastCell;

typedef enum {
    ENDING_WHOLE,
    ENDING_UNCLEAR, // it is shorter than some, but so are others
    ENDING_SUSPECT, // likewise, in a column that a program printed
    ENDING_CUT,
} Ending;

void last_cell_note(LastCell *column, StringView cell);
Ending last_cell_judge(const LastCell *column, StringView cell);
