// Tile by tile, so that reads and writes are both long whatever the matrix's shape.
#include "io/arrays/transpose.h"

#include "core/base/file_read.h"
#include "core/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum { TILE_BYTES = 1 << 23, MEGABYTE = 1 << 20 };

typedef struct {
    FileRange from;
    OutputFile to;
    uint64_t rows, columns, item_bytes;
    uint8_t *read, *turned;
} Transposition;

typedef struct {
    uint64_t row, column, rows, columns;
} Tile;

static uint64_t clamp(uint64_t count, uint64_t max) {
    uint64_t bounded = count < max ? count : max;
    return bounded ? bounded : 1;
}

// A few rows at a time, whose cache lines then last from one column to the next.
static inline void turn_items(const Transposition *work, Tile tile, size_t size) {
    enum { ROWS_AT_ONCE = 16 };
    const uint8_t *from = work->read;
    uint8_t *to = work->turned;
    for (size_t first = 0; first < tile.rows; first += ROWS_AT_ONCE)
        for (size_t column = 0, end = clamp(first + ROWS_AT_ONCE, tile.rows); column < tile.columns;
             column++)
            for (size_t row = first; row < end; row++)
                memcpy(to + (column * tile.rows + row) * size,
                       from + (row * tile.columns + column) * size, size);
}

static bool read_tile(const Transposition *work, Tile tile, Error *error) {
    uint64_t size = work->item_bytes, run = tile.columns == work->columns ? tile.rows : 1;
    for (uint64_t row = 0; row < tile.rows; row += run)
        if (!file_read_at(work->from.descriptor,
                          work->from.offset +
                              ((tile.row + row) * work->columns + tile.column) * size,
                          work->read + row * tile.columns * size, run * tile.columns * size, error))
            return false;
    return true;
}

static bool write_at(const OutputFile *file, uint64_t offset, const uint8_t *data, size_t size,
                     Error *error) {
    for (ssize_t done; size; size -= (size_t)done, data += done, offset += (size_t)done) {
        done = pwrite(fileno(file->stream), data, size, (off_t)offset);
        if (done < 0)
            return FAIL(error, "%s: cannot write: %s", file->name, strerror(errno));
    }
    return true;
}

static bool write_tile(const Transposition *work, Tile tile, Error *error) {
    uint64_t size = work->item_bytes, run = tile.rows == work->rows ? tile.columns : 1;
    for (uint64_t column = 0; column < tile.columns; column += run)
        if (!write_at(&work->to, ((tile.column + column) * work->rows + tile.row) * size,
                      work->turned + column * tile.rows * size, run * tile.rows * size, error))
            return false;
    return true;
}

static bool move_tile(const Transposition *work, Tile tile, Error *error) {
    if (!read_tile(work, tile, error))
        return false;
    if (work->item_bytes == sizeof(float))
        turn_items(work, tile, sizeof(float));
    else if (work->item_bytes == sizeof(double))
        turn_items(work, tile, sizeof(double));
    else
        turn_items(work, tile, work->item_bytes);
    return write_tile(work, tile, error);
}

bool transpose_file(FileRange *range, uint64_t rows, uint64_t columns, uint64_t item_bytes,
                    const Progress *progress, Error *error) {
    // Writes cost more than reads, so a tile is taller than it is wide.
    uint64_t items = clamp(TILE_BYTES / item_bytes, TILE_BYTES);
    uint64_t width = clamp((uint64_t)sqrt((double)items) / 2, columns);
    uint64_t height = clamp(items / width, rows), done = 0;
    width = clamp(items / height, columns);
    Transposition work = {*range,
                          {0},
                          rows,
                          columns,
                          item_bytes,
                          memory_new(height * width, item_bytes),
                          memory_new(height * width, item_bytes)};
    bool ok = output_file_open_scratch(&work.to, error);
    for (uint64_t column = 0; ok && column < columns; column += width) {
        for (uint64_t row = 0; ok && row < rows; row += height) {
            Tile tile = {row, column, clamp(height, rows - row), clamp(width, columns - column)};
            done += tile.rows * tile.columns * item_bytes;
            ok = move_tile(&work, tile, error) &&
                 progress_update(progress, "reordering MB", (long)(done / MEGABYTE),
                                 (long)(range->size / MEGABYTE) + 1, error);
        }
    }
    ok = ok && (dup3(fileno(work.to.stream), range->descriptor, O_CLOEXEC) >= 0 ||
                FAIL(error, "%s: cannot open: %s", work.to.name, strerror(errno)));
    range->offset = ok ? 0 : range->offset;
    output_file_discard(&work.to);
    free(work.read);
    free(work.turned);
    return ok;
}
