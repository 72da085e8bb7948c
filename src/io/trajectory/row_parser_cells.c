// From the text of a row's cells to numbers.
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/row_parser.h"

static bool note_mark(Intake *intake, StringView word, char mark, Error *error) {
    long *first = mark == ',' ? &intake->comma_line : &intake->point_line;
    *first = *first ? *first : intake->reader->line;
    intake->saw_plain_comma |= mark == ',' && !decimal_may_be_grouped(word);
    return !intake->comma_line || !intake->point_line ||
           FAIL(error,
                "\"%.*s\" has a %s, but a number in line %ld has a %s. One of them may separate "
                "thousands; save the numbers with one decimal mark and no separators",
                WORD_SHOWN(word), mark == ',' ? "comma" : "point",
                mark == ',' ? intake->point_line : intake->comma_line,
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
    return FAIL(error, "%s is \"%.*s\", which is not a %snumber%s", what, WORD_SHOWN(word),
                decimal_is_not_finite(word) ? "finite " : "",
                has_groups(word) ? "; save it with nothing between the thousands" : "");
}

static inline bool read_number(Intake *intake, StringView word, const char *what, double *number,
                               Error *error) {
    char mark;
    if (!decimal_read(word, number, &mark) && !decimal_read(word_trim(word), number, &mark))
        return fail_number(word, what, error);
    return !mark || (mark == '.' && intake->point_line) || note_mark(intake, word, mark, error);
}

bool intake_number(Intake *intake, StringView word, const char *what, double *number,
                   Error *error) {
    return read_number(intake, word, what, number, error);
}

// The export puts an apostrophe before text that a spreadsheet would run.
static StringView without_guard(StringView word) {
    return word_after(word, word.length && *word.at == '\'');
}

static bool read_extra(Intake *intake, Extra *extra, StringView word, double *value, Error *error) {
    if (extra->kind == EXTRA_TOO_VARIED ||
        (!is_digit(*word.at) && word_rank(word, "#N/A|N/A") >= 0) ||
        (extra->kind != EXTRA_WORDS &&
         ((word.length == 2 && memcmp(word.at, "NA", 2) == 0) || word_is(word, "nan"))))
        return true;
    if (extra->kind == EXTRA_EMPTY)
        extra->kind = decimal_is_number(word_trim(word)) || decimal_is_not_finite(word)
                          ? EXTRA_NUMBERS
                          : EXTRA_WORDS;
    uint32_t index = 0;
    bool ok = extra->kind == EXTRA_NUMBERS
                  ? read_number(intake, word, extra->name, value, error)
                  : !without_guard(word).length ||
                        roster_enter(&extra->words, without_guard(word), &index, error);
    if (!ok) {
        Error cause = *error;
        return FAIL(error, "%.1000s. To do without that column, add --columns 'ignore=%s'",
                    cause.message, extra->name);
    }
    if (extra->kind == EXTRA_WORDS && without_guard(word).length)
        *value = index;
    if (extra->words.names.count > MAX_LABELS) {
        extra->kind = EXTRA_TOO_VARIED;
        progress_warn(intake->progress, WARNING_ORDINARY,
                      "%s: the column \"%s\" has more than %d different words, and is left out",
                      intake->reader->name, extra->name, MAX_LABELS);
    }
    return true;
}

static bool read_type(Roster *types, StringView word, double *value, Error *error) {
    uint32_t index;
    uint64_t number;
    if (!without_guard(word).length)
        return true;
    if (roster_is_plain_number(word, &number))
        index = roster_enter_number(types, number);
    else if (!roster_enter(types, without_guard(word), &index, error))
        return false;
    *value = index;
    return index < MAX_LABELS ||
           FAIL(error,
                "more than the limit of %d types; to do without them, add --columns ignore=COLUMN",
                MAX_LABELS);
}

__attribute__((noinline)) static bool read_cell(Intake *intake, size_t column, Error *error) {
    const Route *route = &intake->routes.items[column];
    StringView word = intake->cells.items[column];
    double *value = &intake->row.items[route->slot];
    *value = NAN;
    if (!word.length && route->role > ROLE_Z)
        return true;
    switch (route->role) {
    case ROLE_VALUE:
        return read_extra(intake, route->extra, word, value, error);
    case ROLE_TYPE:
        return read_type(&intake->recording->types, word, value, error);
    case ROLE_FIXED:
    case ROLE_COLOR:
    case ROLE_SHAPE:
        return row_read_word(intake, route->role, word_trim(word), value, error);
    default:
        return read_number(intake, word, intake->columns.headings.items[column].name, value, error);
    }
}

// Most cells are numbers like those before them, and need none of read_cell's care.
__attribute__((flatten)) static bool read_each_cell(Intake *intake, Error *error) {
    const Route *routes = intake->routes.items;
    const StringView *cells = intake->cells.items;
    double *row = intake->row.items;
    bool has_points = intake->point_line;
    for (size_t column = 0, count = intake->cells.count; column < count; column++) {
        Route route = routes[column];
        bool is_number =
            route.role == ROLE_VALUE ? route.extra->kind == EXTRA_NUMBERS : route.role <= ROLE_MASS;
        char mark;
        if (route.slot &&
            !(is_number && has_points && decimal_read(cells[column], row + route.slot, &mark) &&
              mark != ',') &&
            !read_cell(intake, column, error))
            return false;
    }
    return true;
}

// Rows come in any order, so what is known of a body is fetched while its other cells are read.
bool intake_read_cells(Intake *intake, const Stretch *stretch, uint32_t *body, Error *error) {
    RawTrajectory *recording = intake->recording;
    Roster *ids = &recording->ids;
    int id_column = intake->columns.of[ROLE_ID];
    StringView id = id_column < 0 ? (StringView){0} : without_guard(intake->cells.items[id_column]);
    intake->id_key = stretch->rows;
    bool is_plain = id_column < 0 || roster_is_plain_number(id, &intake->id_key);
    if (is_plain && intake->id_key < ids->by_number.count)
        prefetch(&ids->by_number.items[intake->id_key]);
    intake->row.items[recording->slot[ROLE_Z]] = 0;
    if (!read_each_cell(intake, error))
        return false;
    if (is_plain)
        *body = roster_enter_number(ids, intake->id_key);
    else if (id.length ? roster_enter(ids, id, body, error) : FAIL(error, "the id is empty"))
        intake->id_key = ids->names.items[*body].key;
    else
        return false;
    if (*body < recording->last_seen.count)
        prefetch(&recording->last_seen.items[*body]);
    return true;
}
