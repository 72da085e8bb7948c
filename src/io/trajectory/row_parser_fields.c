// From the text of a row's fields to numbers.
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/row_parser.h"

static bool check_decimal_mark(RowParser *parser, StringView word, char mark, Error *error) {
    long *first = mark == ',' ? &parser->comma_line : &parser->point_line;
    *first = *first ? *first : parser->reader->line;
    parser->saw_plain_comma |= mark == ',' && !decimal_may_be_grouped(word);
    return !parser->comma_line || !parser->point_line ||
           FAIL(error,
                "\"%.*s\" has a %s, but a number in line %ld has a %s. One of them may separate "
                "thousands; save the numbers with one decimal mark and no separators",
                SV_SHOWN(word), mark == ',' ? "comma" : "point",
                mark == ',' ? parser->point_line : parser->comma_line,
                mark == ',' ? "point" : "comma");
}

// As in 1,200.75 or 1 200,75.
static bool has_groups(StringView word) {
    for (size_t i = 1; i + 4 < word.length; i++)
        if (strchr(",.' \xa0\xaf", word.at[i]) && is_digit(word.at[i + 1]) &&
            is_digit(word.at[i + 2]) && is_digit(word.at[i + 3]) &&
            strchr(",.' \xc2\xe2", word.at[i + 4]))
            return true;
    return false;
}

static bool fail_number(StringView word, const char *what, Error *error) {
    if (!word.length)
        return FAIL(error, "%s is empty", what);
    return FAIL(error, "%s is \"%.*s\", which is not a %snumber%s", what, SV_SHOWN(word),
                decimal_is_not_finite(word) ? "finite " : "",
                has_groups(word) ? "; save it with nothing between the thousands" : "");
}

static inline bool read_number(RowParser *parser, StringView word, const char *what, double *number,
                               Error *error) {
    char mark;
    if (!decimal_read(word, number, &mark) && !decimal_read(sv_trim(word), number, &mark))
        return fail_number(word, what, error);
    return !mark || (mark == '.' && parser->point_line) ||
           check_decimal_mark(parser, word, mark, error);
}

bool row_parser_read_number(RowParser *parser, StringView word, const char *what, double *number,
                            Error *error) {
    return read_number(parser, word, what, number, error);
}

// The export puts an apostrophe before text that a spreadsheet would run.
static StringView without_formula_guard(StringView word) {
    return sv_skip(word, word.length && *word.at == '\'');
}

static bool read_extra(RowParser *parser, ExtraColumn *extra, StringView word, double *value,
                       Error *error) {
    if (extra->kind == EXTRA_TOO_VARIED ||
        (!is_digit(*word.at) && sv_index_in(word, "#N/A|N/A") >= 0) ||
        (extra->kind != EXTRA_WORDS &&
         ((word.length == 2 && memcmp(word.at, "NA", 2) == 0) || sv_equals(word, "nan"))))
        return true;
    if (extra->kind == EXTRA_EMPTY)
        extra->kind = decimal_is_number(sv_trim(word)) || decimal_is_not_finite(word)
                          ? EXTRA_NUMBERS
                          : EXTRA_WORDS;
    uint32_t index = 0;
    bool ok = extra->kind == EXTRA_NUMBERS
                  ? read_number(parser, word, extra->name, value, error)
                  : !without_formula_guard(word).length ||
                        intern(&extra->words, without_formula_guard(word), &index, error);
    if (!ok) {
        Error cause = *error;
        return FAIL(error, "%.1000s. To do without that column, add --columns 'ignore=%s'",
                    cause.message, extra->name);
    }
    if (extra->kind == EXTRA_WORDS && without_formula_guard(word).length)
        *value = index;
    if (extra->words.names.count > MAX_LABELS) {
        extra->kind = EXTRA_TOO_VARIED;
        progress_warn(parser->progress, WARNING_ORDINARY,
                      "%s: the column \"%s\" has more than %d different words, and is left out",
                      parser->reader->name, extra->name, MAX_LABELS);
    }
    return true;
}

static bool read_type(Interner *types, StringView word, double *value, Error *error) {
    uint32_t index;
    uint64_t number;
    if (!without_formula_guard(word).length)
        return true;
    if (intern_is_plain_number(word, &number))
        index = intern_number(types, number);
    else if (!intern(types, without_formula_guard(word), &index, error))
        return false;
    *value = index;
    return index < MAX_LABELS ||
           FAIL(error,
                "more than the limit of %d types; to do without them, add --columns ignore=COLUMN",
                MAX_LABELS);
}

__attribute__((noinline)) bool row_parser_parse_field(RowParser *parser, size_t column,
                                                      Error *error) {
    const ColumnBinding *binding = &parser->bindings.items[column];
    StringView word = parser->fields.items[column];
    double *value = &parser->row.items[binding->slot];
    *value = NAN;
    if (!word.length && binding->role > ROLE_Z)
        return true;
    switch (binding->role) {
    case ROLE_VALUE:
        return read_extra(parser, binding->extra, word, value, error);
    case ROLE_TYPE:
        return read_type(&parser->raw->types, word, value, error);
    case ROLE_FIXED:
    case ROLE_COLOR:
    case ROLE_SHAPE:
        return row_parse_keyword(parser, binding->role, sv_trim(word), value, error);
    default:
        return read_number(parser, word, parser->columns.headings.items[column].name, value, error);
    }
}

// Most fields are numbers like those before them, and need no such care.
__attribute__((flatten)) static bool read_each_field(RowParser *parser, Error *error) {
    const ColumnBinding *bindings = parser->bindings.items;
    const StringView *fields = parser->fields.items;
    double *row = parser->row.items;
    const Indices *types = &parser->raw->types.by_number;
    bool has_points = parser->point_line;
    for (size_t column = 0, count = parser->fields.count; column < count; column++) {
        ColumnBinding binding = bindings[column];
        bool is_number = binding.role == ROLE_VALUE ? binding.extra->kind == EXTRA_NUMBERS
                                                    : binding.role <= ROLE_MASS;
        char mark;
        uint64_t type;
        if (binding.role == ROLE_TYPE && intern_is_plain_number(fields[column], &type) &&
            type < types->count && types->items[type])
            row[binding.slot] = types->items[type] - 1;
        else if (binding.slot &&
                 !(is_number && has_points &&
                   decimal_read(fields[column], row + binding.slot, &mark) && mark != ',') &&
                 !row_parser_parse_field(parser, column, error))
            return false;
    }
    return true;
}

// Rows come in any order, so what is known of a body is fetched while its other fields are
// read.
bool row_parser_read_fields(RowParser *parser, const RowBlock *block, uint32_t *body,
                            Error *error) {
    RawTrajectory *raw = parser->raw;
    Interner *ids = &raw->ids;
    int id_column = parser->columns.of[ROLE_ID];
    StringView id =
        id_column < 0 ? (StringView){0} : without_formula_guard(parser->fields.items[id_column]);
    parser->id_key = block->rows;
    bool is_plain = id_column < 0 || intern_is_plain_number(id, &parser->id_key);
    if (is_plain && parser->id_key < ids->by_number.count)
        prefetch(&ids->by_number.items[parser->id_key]);
    parser->row.items[raw->slot[ROLE_Z]] = 0;
    if (!read_each_field(parser, error))
        return false;
    if (is_plain)
        *body = intern_number(ids, parser->id_key);
    else if (id.length ? intern(ids, id, body, error) : FAIL(error, "the id is empty"))
        parser->id_key = ids->names.items[*body].key;
    else
        return false;
    if (*body < raw->last_seen.count)
        prefetch(&raw->last_seen.items[*body]);
    return true;
}
