// Rows stream through an image pyramid of the difference, each level of which buffers only four.
#include "tools/compare/metrics/region.h"

#include "core/math/scalar.h"
#include "tools/compare/metrics/normalize.h"

DECLARE_KERNEL(WindowKernel, score_windows);

// These come from re-seeded renders of many scenes; tests/bench/tolerance.py checks them.
enum {
    LEVELS = 6,
    BLOCK_CELLS = 8, // cells per side of a block; each block contributes its worst window
    RANKS = 4,       // the noise is the fourth worst block's, since a small defect may touch three
    MIN_BLOCKS = 16, // fewer cannot estimate the noise
    NOISE_FLOOR_SCALE = 3, // times the noise
    MAX_NOISE_FLOOR = 75,
};

typedef struct {
    WindowRows buffer;
    int width, rows_pushed; // in cells
    size_t blocks;
    float top_scores[RANKS]; // the worst blocks' scores, descending
    int worst_x, worst_y;
} PyramidLevel;

typedef struct {
    PyramidLevel levels[LEVELS];
    WindowKernel *kernel;
    Arena arena;
} DifferencePyramid;

static float *new_row(DifferencePyramid *pyramid, int columns) {
    return arena_new(&pyramid->arena, (size_t)columns + WINDOW_CELLS, sizeof(float));
}

static void pyramid_init(DifferencePyramid *pyramid, int width, int channels) {
    for (PyramidLevel *level = pyramid->levels; level < pyramid->levels + LEVELS; level++) {
        int columns = (width + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
        *level = (PyramidLevel){.buffer = {columns, channels, .scores = new_row(pyramid, columns),
                                           .rows = new_row(pyramid, columns)},
                                .width = width};
        for (int row = 0; row < WINDOW_CELLS; row++)
            for (int channel = 0; channel < channels; channel++)
                level->buffer.cells[row][channel] = new_row(pyramid, columns);
        width = (width + 1) / 2;
    }
}

static void rank_blocks(PyramidLevel *level) {
    float *scores = level->buffer.scores;
    for (int first = 0; first < level->width; first += BLOCK_CELLS, level->blocks++) {
        int worst = first;
        for (int x = first; x < first + BLOCK_CELLS; x++)
            worst = scores[x] > scores[worst] ? x : worst;
        if (scores[worst] > level->top_scores[0]) {
            level->worst_x = worst;
            level->worst_y = (int)level->buffer.rows[worst];
        }
        for (int rank = RANKS - 1; rank >= 0 && scores[worst] > level->top_scores[rank]; rank--) {
            if (rank + 1 < RANKS)
                level->top_scores[rank + 1] = level->top_scores[rank];
            level->top_scores[rank] = scores[worst];
        }
    }
    memset(scores, 0, (size_t)level->buffer.columns * sizeof *scores);
}

static float *const *row_of(const PyramidLevel *level, int row) {
    return level->buffer.cells[row % WINDOW_CELLS];
}

// Processes the row of cells just written at row_of(level, level->rows_pushed).
static void push_row(DifferencePyramid *pyramid, PyramidLevel *level) {
    int row = level->rows_pushed++, top = level->rows_pushed - WINDOW_CELLS;
    if (top >= 0)
        pyramid->kernel(&level->buffer, top);
    if (top >= 0 && (top + 1) % BLOCK_CELLS == 0)
        rank_blocks(level);
    PyramidLevel *next = level + 1;
    if (row % 2 == 0 || next == pyramid->levels + LEVELS)
        return;
    for (int channel = 0; channel < level->buffer.channels; channel++) {
        const float *above = row_of(level, row - 1)[channel], *below = row_of(level, row)[channel];
        float *merged = row_of(next, next->rows_pushed)[channel];
        for (int x = 0; x < next->width; x++)
            merged[x] = (above[2 * x] + above[2 * x + 1] + (below[2 * x] + below[2 * x + 1])) / 4;
    }
    push_row(pyramid, next);
}

// Zero padding lets windows start on the image's last rows.
static void flush_level(DifferencePyramid *pyramid, PyramidLevel *level) {
    for (int extra = 1; extra < WINDOW_CELLS; extra++) {
        for (int channel = 0; channel < level->buffer.channels; channel++)
            memset(row_of(level, level->rows_pushed)[channel], 0,
                   (size_t)level->width * sizeof(float));
        push_row(pyramid, level);
    }
    if ((level->rows_pushed - WINDOW_CELLS + 1) % BLOCK_CELLS)
        rank_blocks(level);
}

static WorstRegion worst_of_level(const PyramidLevel *level, int cell_side) {
    double noise = (double)level->top_scores[RANKS - 1] * cell_side;
    double noise_floor = level->blocks < MIN_BLOCKS
                             ? MAX_NOISE_FLOOR
                             : scalar_min(NOISE_FLOOR_SCALE * noise, MAX_NOISE_FLOOR);
    int side = WINDOW_CELLS * cell_side;
    return (WorstRegion){(double)level->top_scores[0] * cell_side - noise_floor,
                         {level->worst_x * cell_side, level->worst_y * cell_side, side, side}};
}

WorstRegion region_find_worst(const Image images[2], Isa isa) {
    int width = images->width, height = images->height;
    DifferencePyramid pyramid = {.kernel = score_windows[isa]};
    pyramid_init(&pyramid, width, images->channels);
    float *reference[4];
    for (int channel = 0; channel < 4; channel++)
        reference[channel] = new_row(&pyramid, width);
    for (int y = 0; y < height; y++) {
        float *const *cells = row_of(pyramid.levels, y);
        normalize_read_row(&images[0], y, 0, width, reference);
        normalize_read_row(&images[1], y, 0, width, cells);
        for (int channel = 0; channel < images->channels; channel++)
            for (int x = 0; x < width; x++)
                cells[channel][x] -= reference[channel][x];
        push_row(&pyramid, pyramid.levels);
    }
    WorstRegion worst = {0};
    for (int index = 0; index < LEVELS; index++) {
        flush_level(&pyramid, &pyramid.levels[index]);
        WorstRegion region = worst_of_level(&pyramid.levels[index], 1 << index);
        worst = region.score > worst.score ? region : worst;
    }
    arena_free(&pyramid.arena);
    worst.rect = pixel_rect_intersect(worst.rect, (PixelRect){0, 0, width, height});
    return worst;
}
