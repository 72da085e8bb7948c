#include "io/trajectory/last_cell.h"

#include "io/trajectory/decimal.h"

enum { ROWS_TO_STUDY = 1000, MIN_ROWS_FOR_A_RULE = 3, MAX_TYPED_DIGITS = 3 };

typedef struct {
    size_t places; // characters from the decimal mark on
    size_t digits; // significant ones
    bool has_exponent;
} Spelling;

static Spelling spelling_of(StringView cell) {
    Spelling spelling = {0};
    for (size_t i = 0; i < cell.length; i++) {
        char letter = cell.at[i];
        spelling.places += spelling.places || letter == '.' || letter == ',';
        spelling.has_exponent |= (letter | 0x20) == 'e' || (letter | 0x20) == 'd';
        spelling.digits +=
            !spelling.has_exponent && is_digit(letter) && (spelling.digits || letter != '0');
    }
    return spelling;
}

void last_cell_note(LastCell *column, StringView cell) {
    column->previous_length = cell.length;
    if (cell.length <= sizeof column->previous)
        memcpy(column->previous, cell.at, cell.length);
    if (column->rows == ROWS_TO_STUDY || !decimal_is_number(cell))
        return;
    Spelling spelling = spelling_of(cell);
    if (!column->rows++ || spelling.places < column->least_places)
        column->least_places = spelling.places;
    if (spelling.places > column->most_places)
        column->most_places = spelling.places;
    if (spelling.digits > column->most_digits)
        column->most_digits = spelling.digits;
    column->has_exponent |= spelling.has_exponent;
}

// Such as "-" or "1.5e".
static bool begins_a_number(StringView cell) {
    char longer[40];
    if (!cell.length || cell.length >= sizeof longer)
        return false;
    memcpy(longer, cell.at, cell.length);
    longer[cell.length] = '0';
    return decimal_is_number((StringView){longer, cell.length + 1});
}

Ending last_cell_judge(const LastCell *column, StringView cell) {
    bool repeats = cell.length == column->previous_length &&
                   cell.length <= sizeof column->previous &&
                   memcmp(cell.at, column->previous, cell.length) == 0;
    if (repeats)
        return ENDING_WHOLE;
    if (!column->rows)
        return cell.length < column->previous_length && cell.length <= sizeof column->previous &&
                       memcmp(cell.at, column->previous, cell.length) == 0
                   ? ENDING_UNCLEAR
                   : ENDING_WHOLE;
    if (!decimal_is_number(cell))
        return !cell.length || begins_a_number(cell) ? ENDING_CUT : ENDING_WHOLE;
    Spelling spelling = spelling_of(cell);
    bool is_fixed = column->most_places && column->least_places == column->most_places;
    if (is_fixed && spelling.places >= column->most_places)
        return ENDING_WHOLE;
    if (is_fixed && column->rows >= MIN_ROWS_FOR_A_RULE && column->most_places > MAX_TYPED_DIGITS)
        return ENDING_CUT;
    if (!is_fixed && spelling.digits >= column->most_digits && !column->has_exponent)
        return ENDING_WHOLE;
    return column->most_digits > MAX_TYPED_DIGITS ? ENDING_SUSPECT : ENDING_UNCLEAR;
}
