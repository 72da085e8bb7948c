// The rows of a file of bonds or contacts: a LAMMPS data file, or a dump of the style local.
#pragma once

#include "core/base/text.h"
#include "io/trajectory/line_reader.h"

typedef struct {
    double step, time; // NaN if the file has none
    size_t first, end; // rows
} BondSnapshot;

// A zeroed BondTable is empty.
typedef struct {
    TextList names; // of the columns; numbers from 1 if the file has none
    ARRAY(double) cells;
    size_t rows;
    ARRAY(BondSnapshot) snapshots; // at least one
    Bytes is_rounded;              // by column: it has numbers such as 1.23457e+06
    bool is_topology;              // a data file, which holds at every step
    bool is_cut;                   // its last snapshot was incomplete, and is left out
} BondTable;

// Tells the format from the content. Messages name the file. Free the table even on failure.
bool bond_table_read(BondTable *table, LineReader *reader, Error *error);
void bond_table_free(BondTable *table);

static inline double bond_table_at(const BondTable *table, size_t row, size_t column) {
    return table->cells.items[row * table->names.count + column];
}

// Reads a list of up to `max` columns, by name or by number from 1, such as "c_b[2],3".
bool bond_table_find_columns(const TextList *names, const char *list, size_t max, size_t *columns,
                             size_t *count, Error *error);

// Appends the names, joined by commas.
void bond_table_list_names(const TextList *names, Bytes *text);

// The two formats, for bond_table_read, which adds the file and the line to their messages.
bool lammps_data_read_bonds(BondTable *table, LineReader *reader, Error *error);
bool dump_local_read(BondTable *table, LineReader *reader, Error *error);
