// What the formats' readers share: from a row's cells to checked numbers in a RawTrajectory.
//
// Errors here name no place. The caller adds the file and the reader's latest line.
#pragma once

#include "io/trajectory/raw_trajectory.h"

typedef struct {
    Role role;
    size_t slot;
    Extra *extra;
    double factor, least, most; // for a role that is a number
} Route;

typedef struct {
    uint32_t body, lines_on; // from its stretch's first line
} RowLine;

typedef struct {
    RawTrajectory *recording;
    const Trajectory *options;
    const Progress *progress;
    LineReader *reader;
    double scale; // of lengths
    uint32_t file;
    double file_number; // in a series; otherwise NaN
    WordList cells;
    Columns columns;
    Bytes header;        // the names that gave those columns
    ARRAY(Route) routes; // by column; empty until a row needs them
    ARRAY(double) row;
    ARRAY(uint64_t) row_key;  // what is hashed of it
    uint64_t id_key;          // its id's key in the roster
    ARRAY(RowLine) row_lines; // of the latest stretch
    uint32_t previous_body;   // counted from 1
    bool is_ordered;          // no snapshot has come after a later one
    bool steps_rise;          // the same, going by the steps alone
    // The first decimal point and comma, by line, and whether a comma was surely a decimal one.
    long point_line, comma_line;
    bool saw_plain_comma, comma_is_decimal;
    unsigned warned;
} Intake;

// Each reads a whole file.
bool lammps_read(Intake *intake, Error *error);
bool xyz_read(Intake *intake, Error *error);
bool table_read(Intake *intake, Error *error);

// Takes the names in `cells`.
bool intake_set_columns(Intake *intake, Error *error);

// `what` is for messages, such as "the time".
bool intake_number(Intake *intake, StringView word, const char *what, double *number, Error *error);

// Starts a stretch. `cell` may be NULL.
bool intake_begin(Intake *intake, double time, double step, const Cell *cell, Error *error);

// Adds the row in `cells`.
bool intake_row(Intake *intake, Error *error);

// A part of that: it fills `row`, and finds the body's index.
bool intake_read_cells(Intake *intake, const Stretch *stretch, uint32_t *body, Error *error);

// Whether the row in `cells` ends the file in mid-line.
bool intake_row_is_cut(const Intake *intake);

// If it has no line end, though it seems whole.
void intake_warn_of_last_cell(const Intake *intake);

// Reads so many rows of words, or as many as there are and then notes that the file is cut short.
// A row that starts with `intruder`, which may be NULL, shows that there are too few.
bool intake_counted_rows(Intake *intake, uint64_t count, const char *intruder, Error *error);

// Notes that the file is cut short, and whether that spoils the latest stretch. Returns true.
bool intake_cut(Intake *intake, bool spoils_stretch);

void intake_free(Intake *intake);
