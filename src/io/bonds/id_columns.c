#include "io/bonds/id_columns.h"

#include <math.h>

// Doubles hold every whole number up to here.
#define MAX_ID 0x1p53

typedef struct {
    bool is_id_like; // whole numbers, none negative
    double max;
} ColumnRange;

// Types, unlike ids, are too few to tell the rows apart, and often the same at both ends.
typedef struct {
    const char *name;
    int rank;
    double lesser_max, greater_max;
} PairScore;

bool id_columns_is_index(const BondTable *table, size_t column) {
    if (strcasecmp(table->names.items[column], "index") == 0)
        return true;
    bool counts = column == 0 && table->names.count > 2 && strcmp(table->names.items[0], "1") == 0;
    for (size_t k = 0; counts && k < table->snapshots.count; k++) {
        BondSnapshot snapshot = table->snapshots.items[k];
        for (size_t row = snapshot.first; counts && row < snapshot.end; row++)
            counts = bond_table_at(table, row, 0) == (double)(row - snapshot.first + 1);
    }
    return counts;
}

static ColumnRange range_of(const BondTable *table, size_t column) {
    ColumnRange range = {true};
    for (size_t row = 0; range.is_id_like && row < table->rows; row++) {
        double number = bond_table_at(table, row, column);
        range.is_id_like = number >= 0 && number <= MAX_ID && number == (double)(int64_t)number;
        range.max = number > range.max ? number : range.max;
    }
    return range;
}

// As c_b[1] and c_b[2] have, or batom1 and batom2.
static bool have_one_stem(const char *a, const char *b) {
    const char *ends = strchr(a, '[') ? "[" : "0123456789.";
    size_t length = strcspn(a, ends);
    return length == strcspn(b, ends) && strncmp(a, b, length) == 0;
}

static PairScore score_pair(const BondTable *table, size_t first, ColumnRange a, ColumnRange b) {
    size_t equal = 0;
    for (size_t row = 0; row < table->rows; row++)
        equal += bond_table_at(table, row, first) == bond_table_at(table, row, first + 1);
    const char *name = table->names.items[first], *next = table->names.items[first + 1];
    bool is_other = strcasestr(name, "type") || strcasestr(next, "type") ||
                    strcasestr(next, "force") || strcasecmp(next, "f") == 0;
    bool are_enough = true;
    for (size_t k = 0; k < table->snapshots.count; k++) {
        BondSnapshot snapshot = table->snapshots.items[k];
        are_enough &= (a.max + 1) * (b.max + 1) >= (double)(snapshot.end - snapshot.first);
    }
    int rank =
        8 * !is_other + 4 * have_one_stem(name, next) + 2 * are_enough + (2 * equal < table->rows);
    return (PairScore){name, rank, fmin(a.max, b.max), fmax(a.max, b.max)};
}

// Of two computes that do equally well the first wins, since values may be whole numbers too.
static bool is_better(PairScore later, PairScore best) {
    if (!best.name || later.rank != best.rank)
        return later.rank > best.rank;
    if (!have_one_stem(later.name, best.name))
        return false;
    return later.lesser_max != best.lesser_max ? later.lesser_max > best.lesser_max
                                               : later.greater_max > best.greater_max;
}

static bool guess(const BondTable *table, size_t columns[2], Error *error) {
    PairScore best = {.rank = -1};
    ColumnRange previous = {0};
    for (size_t column = 0; column < table->names.count; column++) {
        ColumnRange range = range_of(table, column);
        range.is_id_like &=
            !id_columns_is_index(table, column) && (range.max > 0 || table->names.count == 2);
        PairScore score = range.is_id_like && previous.is_id_like
                              ? score_pair(table, column - 1, previous, range)
                              : best;
        if (is_better(score, best)) {
            best = score;
            columns[0] = column - 1;
            columns[1] = column;
        }
        previous = range;
    }
    return best.name ||
           FAIL(error, "no two neighbouring columns hold atom ids; dump them with compute "
                       "property/local, as batom1 batom2 or patom1 patom2, or name them with --set "
                       "display.bonds.columns=A,B");
}

static bool read_given(const BondTable *table, const char *given, size_t columns[2], Error *error) {
    size_t count;
    if (!bond_table_find_columns(&table->names, given, 2, columns, &count, error))
        return false;
    if (count < 2 || columns[0] == columns[1])
        return FAIL(error, "it must name two columns");
    for (int end = 0; end < 2; end++)
        if (!range_of(table, columns[end]).is_id_like)
            return FAIL(error, "%s does not hold ids", table->names.items[columns[end]]);
    return true;
}

bool id_columns_find(const BondTable *table, const char *given, size_t columns[2], Error *error) {
    bool is_given = given && !table->is_topology;
    if (is_given && !read_given(table, given, columns, error))
        return FAIL_PREFIXED(error, "display.bonds.columns: ");
    if (!is_given && !guess(table, columns, error))
        return false;
    return !(table->is_rounded.items[columns[0]] || table->is_rounded.items[columns[1]]) ||
           FAIL(error, "ids above 999999 were rounded to six digits; write the dump again with: "
                       "dump_modify ID format float %%.15g");
}
