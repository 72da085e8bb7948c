// What the files that read a table share.
#pragma once

#include "io/trajectory/row_parser.h"
#include "io/trajectory/wide_table.h"

typedef struct {
    RowParser *parser;
    char delimiter;
    Bytes copy, joined; // a line that is tried with each delimiter; one that quotes have lengthened
    size_t first_block;
    bool has_open_quote;
    WideTable wide; // empty if a row is one body
} TableReader;

// Sets the delimiter and the parser's columns, and leaves the reader at the first row.
bool table_find_start(TableReader *table, Error *error);

// Into the parser's fields. It fails if a quote is never closed.
bool table_split_copy(TableReader *table, StringView line, char delimiter);

size_t fields_count_numbers(const StringViews *fields);

// Spreadsheets pad rows with empty fields.
void fields_drop_padding(StringViews *fields, size_t min);
