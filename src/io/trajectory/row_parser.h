// The row parser that the formats' readers share: from fields to checked numbers in a
// RawTrajectory.
//
// Errors here name no location. The caller adds the file and the reader's latest line.
#pragma once

#include "io/trajectory/raw_trajectory.h"

typedef struct {
    Role role;
    size_t slot;
    ExtraColumn *extra;
    double factor, min, max; // for a role that is a number
} ColumnBinding;

typedef struct {
    uint32_t body, line_offset; // from its block's first line
} RowLine;

typedef struct {
    RawTrajectory *raw;
    const Trajectory *options;
    const Progress *progress;
    LineReader *reader;
    double scale; // of lengths
    uint32_t file;
    double file_number; // in a series; otherwise NaN
    StringViews fields;
    Columns columns;
    Indices values; // the columns that are plain values, unless the user says otherwise
    Bytes header;   // the names that gave those columns
    ARRAY(ColumnBinding) bindings; // by column; empty until a row needs them
    ARRAY(double) row;
    ARRAY(uint64_t) row_key;  // what is hashed of it
    uint64_t id_key;          // its id's key in the interner
    ARRAY(RowLine) row_lines; // of the latest block
    uint32_t previous_body;   // counted from 1
    bool is_ordered;          // no snapshot has come after a later one
    bool steps_rise;          // the same, going by the steps alone
    // The first decimal point and comma, by line, and whether a comma was surely a decimal one.
    long point_line, comma_line;
    bool saw_plain_comma, comma_is_decimal;
    unsigned warned;
    bool reads_ahead;           // a second thread may be used
    struct ArrayReader *arrays; // NULL for text
} RowParser;

// Each reads a whole file.
bool lammps_read(RowParser *parser, Error *error);
bool xyz_read(RowParser *parser, Error *error);
bool table_read(RowParser *parser, Error *error);

// Takes the names in `fields`, and `values`.
bool row_parser_set_columns(RowParser *parser, Error *error);

// Gives those columns their slots. row_parser_add_row does so when it has to.
bool row_parser_bind_columns(RowParser *parser, Error *error);

// `what` is for messages, such as "the time".
bool row_parser_read_number(RowParser *parser, StringView word, const char *what, double *number,
                            Error *error);

// Before a table's block starts, notes whether it comes after the latest.
void row_parser_note_order(RowParser *parser, double time, double step);

// Starts a block. `cell` may be NULL.
bool row_parser_begin_block(RowParser *parser, double time, double step, const Cell *cell,
                            Error *error);

// Adds the row in `fields`.
bool row_parser_add_row(RowParser *parser, Error *error);

// A part of that: it fills `row`, and finds the body's index.
bool row_parser_read_fields(RowParser *parser, const RowBlock *block, uint32_t *body, Error *error);

// Parts of that too: one field to its slot in `row`, and `row` as a new body's first.
bool row_parser_parse_field(RowParser *parser, size_t column, Error *error);
bool row_parser_add_body(RowParser *parser, const RowBlock *block, Error *error);

typedef struct {
    size_t row;
    int column; // -1 if no one column is at fault
} RowFault;

// Normalises rows that start with their bodies' indices, and counts them in the latest block. The
// caller hashes and stores them.
bool row_parser_check_rows(RowParser *parser, double *rows, size_t count, RowFault *fault,
                           Error *error);

// Whether the row in `fields` ends the file in mid-line.
bool row_parser_row_is_truncated(const RowParser *parser);

// If it has no line end, though it seems whole.
void row_parser_warn_if_unterminated(const RowParser *parser);

// Reads `count` rows of words, or as many as there are and then notes that the file is cut short.
// A row that starts with `next_header`, which may be NULL, shows that there are too few.
bool row_parser_read_rows(RowParser *parser, uint64_t count, const char *next_header, Error *error);

// Notes that the file is truncated, and whether that drops the latest block. Returns true.
bool row_parser_mark_truncated(RowParser *parser, bool drops_block);

void row_parser_free(RowParser *parser);
