// Rows stream through a pyramid, each level of which keeps only the four that it needs.
#include "tools/compare/region.h"

#include "core/math/scalar.h"
#include "tools/compare/normalize.h"

KERNEL_BUILDS(SquareKernel, score_squares);

// These come from re-seeded renders of many scenes; tests/bench/tolerance.py checks them.
enum {
    LEVELS = 6,
    BLOCK_CELLS = 8, // each block of so many cells a side puts forward its worst square
    RANKS = 4, // the noise is the fourth worst block's, since a small fault may reach into three
    MIN_BLOCKS = 16,         // fewer cannot show the noise
    ALLOWANCE_FOR_NOISE = 3, // times the noise
    MAX_ALLOWANCE = 75,
};

typedef struct {
    SquareBand band;
    int width, rows_taken; // in cells
    size_t blocks;
    float ranking[RANKS]; // the worst blocks' scores, falling
    int worst_x, worst_y;
} Level;

typedef struct {
    Level levels[LEVELS];
    SquareKernel *kernel;
    Arena arena;
} Pyramid;

static float *new_row(Pyramid *pyramid, int columns) {
    return arena_new(&pyramid->arena, (size_t)columns + SQUARE_CELLS, sizeof(float));
}

static void build(Pyramid *pyramid, int width, int channels) {
    for (Level *level = pyramid->levels; level < pyramid->levels + LEVELS; level++) {
        int columns = (width + WIDEST_LANES - 1) / WIDEST_LANES * WIDEST_LANES;
        *level = (Level){.band = {columns, channels, .scores = new_row(pyramid, columns),
                                  .rows = new_row(pyramid, columns)},
                         .width = width};
        for (int row = 0; row < SQUARE_CELLS; row++)
            for (int channel = 0; channel < channels; channel++)
                level->band.cells[row][channel] = new_row(pyramid, columns);
        width = (width + 1) / 2;
    }
}

static void rank_blocks(Level *level) {
    float *scores = level->band.scores;
    for (int first = 0; first < level->width; first += BLOCK_CELLS, level->blocks++) {
        int worst = first;
        for (int x = first; x < first + BLOCK_CELLS; x++)
            worst = scores[x] > scores[worst] ? x : worst;
        if (scores[worst] > level->ranking[0]) {
            level->worst_x = worst;
            level->worst_y = (int)level->band.rows[worst];
        }
        for (int rank = RANKS - 1; rank >= 0 && scores[worst] > level->ranking[rank]; rank--) {
            if (rank + 1 < RANKS)
                level->ranking[rank + 1] = level->ranking[rank];
            level->ranking[rank] = scores[worst];
        }
    }
    memset(scores, 0, (size_t)level->band.columns * sizeof *scores);
}

static float *const *row_of(const Level *level, int row) {
    return level->band.cells[row % SQUARE_CELLS];
}

// Takes in the row of cells that has just been written at row_of(level, level->rows_taken).
static void take_row(Pyramid *pyramid, Level *level) {
    int row = level->rows_taken++, top = level->rows_taken - SQUARE_CELLS;
    if (top >= 0)
        pyramid->kernel(&level->band, top);
    if (top >= 0 && (top + 1) % BLOCK_CELLS == 0)
        rank_blocks(level);
    Level *next = level + 1;
    if (row % 2 == 0 || next == pyramid->levels + LEVELS)
        return;
    for (int channel = 0; channel < level->band.channels; channel++) {
        const float *above = row_of(level, row - 1)[channel], *below = row_of(level, row)[channel];
        float *merged = row_of(next, next->rows_taken)[channel];
        for (int x = 0; x < next->width; x++)
            merged[x] = (above[2 * x] + above[2 * x + 1] + (below[2 * x] + below[2 * x + 1])) / 4;
    }
    take_row(pyramid, next);
}

// Rows of zeros let squares start on the picture's last rows.
static void finish(Pyramid *pyramid, Level *level) {
    for (int extra = 1; extra < SQUARE_CELLS; extra++) {
        for (int channel = 0; channel < level->band.channels; channel++)
            memset(row_of(level, level->rows_taken)[channel], 0,
                   (size_t)level->width * sizeof(float));
        take_row(pyramid, level);
    }
    if ((level->rows_taken - SQUARE_CELLS + 1) % BLOCK_CELLS)
        rank_blocks(level);
}

static WorstRegion judge(const Level *level, int cell_side) {
    double noise = (double)level->ranking[RANKS - 1] * cell_side;
    double allowance = level->blocks < MIN_BLOCKS
                           ? MAX_ALLOWANCE
                           : scalar_min(ALLOWANCE_FOR_NOISE * noise, MAX_ALLOWANCE);
    int side = SQUARE_CELLS * cell_side;
    return (WorstRegion){(double)level->ranking[0] * cell_side - allowance,
                         {level->worst_x * cell_side, level->worst_y * cell_side, side, side}};
}

WorstRegion region_find_worst(const Image pictures[2], Isa isa) {
    int width = pictures->width, height = pictures->height;
    Pyramid pyramid = {.kernel = score_squares[isa]};
    build(&pyramid, width, pictures->channels);
    float *reference[4];
    for (int channel = 0; channel < 4; channel++)
        reference[channel] = new_row(&pyramid, width);
    for (int y = 0; y < height; y++) {
        float *const *cells = row_of(pyramid.levels, y);
        align_read_row(&pictures[0], y, 0, width, reference);
        align_read_row(&pictures[1], y, 0, width, cells);
        for (int channel = 0; channel < pictures->channels; channel++)
            for (int x = 0; x < width; x++)
                cells[channel][x] -= reference[channel][x];
        take_row(&pyramid, pyramid.levels);
    }
    WorstRegion worst = {0};
    for (int index = 0; index < LEVELS; index++) {
        finish(&pyramid, &pyramid.levels[index]);
        WorstRegion region = judge(&pyramid.levels[index], 1 << index);
        worst = region.score > worst.score ? region : worst;
    }
    arena_free(&pyramid.arena);
    worst.area = area_within(worst.area, (Area){0, 0, width, height});
    return worst;
}
