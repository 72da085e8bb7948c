// Tells the formats of bond files apart, and finds their columns by name.
#include "io/bonds/bond_table.h"

#include "io/trajectory/decimal.h"

// A dump starts with an item, after any comments; a data file's title may be anything.
static bool is_dump(const LineReader *reader) {
    StringView text = line_reader_peek(reader);
    while (text.length) {
        const char *end = memchr(text.at, '\n', text.length);
        size_t length = end ? (size_t)(end - text.at) : text.length;
        StringView line = sv_trim((StringView){text.at, length});
        if (line.length && *line.at != '#')
            return sv_starts_with(line, "ITEM:");
        text = sv_skip(text, length + (end != NULL));
    }
    return false;
}

bool bond_table_read(BondTable *table, LineReader *reader, Error *error) {
    *table = (BondTable){0};
    bool ok = (is_dump(reader) ? dump_local_read : lammps_data_read_bonds)(table, reader, error);
    if (reader->failed)
        return FAIL(error, "%s", reader->error.message);
    ARRAY_EXTEND(table->is_rounded, table->names.count);
    return ok || FAIL_PREFIXED(error, "%s:%ld: ", reader->name, reader->line + !reader->line);
}

void bond_table_free(BondTable *table) {
    text_list_free(&table->names);
    free(table->cells.items);
    free(table->snapshots.items);
    free(table->is_rounded.items);
    *table = (BondTable){0};
}

void bond_table_list_names(const TextList *names, Bytes *text) {
    text_append(text, "%s", "");
    for (size_t i = 0; i < names->count; i++)
        text_append(text, "%s%.60s", i ? ", " : "", names->items[i]);
}

static bool find_column(const TextList *names, StringView word, size_t *column, Error *error) {
    for (*column = 0; *column < names->count; ++*column)
        if (sv_equals(word, names->items[*column]))
            return true;
    uint64_t number;
    if (decimal_read_count(word, &number) && number >= 1 && number <= names->count) {
        *column = number - 1;
        return true;
    }
    Bytes known = {0};
    bond_table_list_names(names, &known);
    error_set(error, "there is no column \"%.*s\"; the columns are %.1000s", SV_SHOWN(word),
              (char *)known.items);
    free(known.items);
    return false;
}

bool bond_table_find_columns(const TextList *names, const char *list, size_t max, size_t *columns,
                             size_t *count, Error *error) {
    char *text = text_format("%s", list), *rest = text;
    bool ok = true;
    for (*count = 0; ok && rest; ++*count)
        ok = (*count < max || FAIL(error, "\"%s\" names more than %zu columns", list, max)) &&
             find_column(names, sv_trim(sv_from(strsep(&rest, ","))), &columns[*count], error);
    free(text);
    return ok;
}
