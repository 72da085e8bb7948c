// Threads take strips of tiles, whose sums are added in order. A tile in which the pictures agree,
// as far as the filters reach, costs only the look that shows it.
#include "tools/compare/metrics.h"

#include "tools/compare/normalize.h"
#include "tools/compare/region.h"
#include "tools/compare/tile.h"

KERNEL_BUILDS(TileKernel, ssim_of_tile);
KERNEL_BUILDS(TileKernel, flip_of_tile);

typedef struct {
    size_t pixels;
    unsigned largest; // in the pictures' own depth
    int largest_x, largest_y;
    double squares, ssim_loss, flip;
} Sums;

typedef struct {
    const Image *pictures;
    const Areas *ignored;
    Isa isa;
    Filters filters;
    Area whole, ssim_area;
    uint8_t *flip_map;
    Sums *strips;
    WorstRegion region;
} Work;

static Area area_widened(Area area, int margin) {
    return (Area){area.x - margin, area.y - margin, area.width + 2 * margin,
                  area.height + 2 * margin};
}

// Marks the pixels of a row of `area` that count.
static void mark_counted(const Areas *ignored, Area area, int y, bool *counts) {
    memset(counts, true, (size_t)area.width);
    for (size_t i = 0; i < ignored->count; i++) {
        Area part = area_within(ignored->items[i], (Area){area.x, y, area.width, 1});
        if (part.width)
            memset(counts + part.x - area.x, false, (size_t)part.width);
    }
}

static size_t count_pixels(Area area, const Areas *ignored) {
    if (!ignored->count)
        return (size_t)area.width * (size_t)area.height;
    size_t count = 0;
    bool *counts = memory_new((size_t)area.width, sizeof *counts);
    for (int y = area.y; y < area.y + area.height; y++) {
        mark_counted(ignored, area, y, counts);
        for (int x = 0; x < area.width; x++)
            count += counts[x];
    }
    free(counts);
    return count;
}

static bool agree_in(const Image pictures[2], Area area) {
    size_t pixel_bytes = image_row_bytes(pictures) / (size_t)pictures->width;
    size_t start = (size_t)area.x * pixel_bytes;
    for (int y = area.y; y < area.y + area.height; y++)
        if (memcmp(image_row(&pictures[0], y) + start, image_row(&pictures[1], y) + start,
                   (size_t)area.width * pixel_bytes) != 0)
            return false;
    return true;
}

static unsigned distance(unsigned a, unsigned b) { return a > b ? a - b : b - a; }
static unsigned larger(unsigned a, unsigned b) { return a > b ? a : b; }

// The largest change in a pixel's stored values. Colours count only if both can be seen.
static inline unsigned pixel_error(const Image pictures[2], size_t at) {
    unsigned error = 0;
    if (pictures->channels == 4) {
        unsigned a = image_value(&pictures[0], at + 3), b = image_value(&pictures[1], at + 3);
        error = distance(a, b);
        if (!a || !b)
            return error;
    }
    UNROLLED for (size_t channel = 0; channel < 3; channel++) error =
        larger(error, distance(image_value(&pictures[0], at + channel),
                               image_value(&pictures[1], at + channel)));
    return error;
}

static void add_pixel_errors(const Image pictures[2], Area area, int y, Sums *sums) {
    size_t pixels = 0, row = (size_t)y * (size_t)pictures->width;
    for (int x = area.x; x < area.x + area.width; x++) {
        unsigned error = pixel_error(pictures, (row + (size_t)x) * (size_t)pictures->channels);
        pixels += error > 0;
        if (error > sums->largest) {
            sums->largest = error;
            sums->largest_x = x;
            sums->largest_y = y;
        }
    }
    sums->pixels += pixels;
}

// Row `y` is counted from the tile's top.
static void add_tile_row(const Work *work, const Tile *tile, Area area, int y, Sums *sums) {
    bool counts[TILE_WIDTH];
    mark_counted(work->ignored, area, area.y + y, counts);
    Area inner = area_within(work->ssim_area, (Area){area.x, area.y + y, area.width, 1});
    double squares = 0, loss = 0, flip = 0;
    for (int x = 0; x < area.width; x++) {
        float square = 0;
        for (int channel = 0; channel < tile->channels; channel++) {
            int at = (y + REACH) * TILE_STRIDE + TILE_MARGIN + x;
            float difference = tile->values[0][channel][at] - tile->values[1][channel][at];
            square += difference * difference;
        }
        squares += square;
        flip += counts[x] ? tile->flip[y][x] : 0;
        bool is_inner = area.x + x >= inner.x && area.x + x < inner.x + inner.width;
        loss += counts[x] && is_inner ? tile->ssim_loss[y][x] : 0;
    }
    sums->squares += squares;
    sums->ssim_loss += loss;
    sums->flip += flip;
    add_pixel_errors(work->pictures, area, area.y + y, sums);
    size_t start = (size_t)(area.y + y) * (size_t)work->whole.width + (size_t)area.x;
    for (int x = 0; work->flip_map && x < area.width; x++)
        work->flip_map[start + (size_t)x] =
            (uint8_t)(counts[x] ? ceilf(tile->flip[y][x] * 255) : 0);
}

static void fill_tile(Tile *tile, const Image pictures[2], Area area) {
    tile->width = (area.width + TILE_MARGIN - 1) / TILE_MARGIN * TILE_MARGIN;
    tile->height = area.height;
    tile->channels = pictures->channels;
    for (int picture = 0; picture < 2; picture++) {
        for (int y = 0; y < area.height + 2 * REACH; y++) {
            float *rows[4];
            for (int channel = 0; channel < 4; channel++)
                rows[channel] = tile->values[picture][channel] + y * TILE_STRIDE;
            align_read_row(&pictures[picture], area.y + y - REACH, area.x - TILE_MARGIN,
                           tile->width + 2 * TILE_MARGIN, rows);
        }
    }
}

static void measure_strip(const Work *work, size_t strip) {
    Bytes room = {0};
    for (int x = 0; x < work->whole.width; x += TILE_WIDTH) {
        Area area =
            area_within((Area){x, (int)strip * TILE_HEIGHT, TILE_WIDTH, TILE_HEIGHT}, work->whole);
        if (agree_in(work->pictures, area_within(area_widened(area, REACH), work->whole)))
            continue;
        Tile *tile = bytes_aligned_room(&room, sizeof *tile);
        fill_tile(tile, work->pictures, area);
        ssim_of_tile[work->isa](tile, &work->filters);
        flip_of_tile[work->isa](tile, &work->filters);
        for (int y = 0; y < area.height; y++)
            add_tile_row(work, tile, area, y, &work->strips[strip]);
    }
    free(room.items);
}

// The search for the worst region is the longest job, so it starts first.
static void do_job(void *context, size_t job) {
    Work *work = context;
    if (job == 0)
        work->region = region_find_worst(work->pictures, work->isa);
    else
        measure_strip(work, job - 1);
}

static Sums add_strips(const Sums *strips, size_t count) {
    Sums total = {0};
    for (const Sums *strip = strips; strip < strips + count; strip++) {
        total.pixels += strip->pixels;
        total.squares += strip->squares;
        total.ssim_loss += strip->ssim_loss;
        total.flip += strip->flip;
        if (strip->largest > total.largest) {
            total.largest = strip->largest;
            total.largest_x = strip->largest_x;
            total.largest_y = strip->largest_y;
        }
    }
    return total;
}

Metrics metrics_of_equals(int width, int height, const Areas *ignored) {
    return (Metrics){.values = {[MEASURE_PSNR] = INFINITY, [MEASURE_SSIM] = 1},
                     .counted = count_pixels((Area){0, 0, width, height}, ignored)};
}

static void fill_in(Metrics *metrics, const Work *work, Sums sums) {
    double channels = work->pictures->channels, counted = (double)metrics->counted;
    double *values = metrics->values;
    values[MEASURE_REGION] = work->region.score;
    values[MEASURE_PIXELS] = (double)sums.pixels;
    values[MEASURE_ERROR] = work->pictures->deep ? sums.largest / 257.0 : sums.largest;
    values[MEASURE_PSNR] = 10 * log10(255 * 255 * channels * counted / sums.squares);
    values[MEASURE_SSIM] =
        1 - sums.ssim_loss / channels / (double)count_pixels(work->ssim_area, work->ignored);
    values[MEASURE_FLIP] = sums.flip / counted;
    metrics->worst =
        work->region.score > 0 ? work->region.area : (Area){sums.largest_x, sums.largest_y, 1, 1};
}

Metrics metrics_measure(Image pictures[2], const Areas *ignored, Cpu cpu, Bytes *flip_map) {
    align_pictures(pictures, ignored);
    Area whole = {0, 0, pictures->width, pictures->height};
    Metrics metrics = metrics_of_equals(whole.width, whole.height, ignored);
    if (flip_map) {
        flip_map->count = 0;
        ARRAY_EXTEND(*flip_map, (size_t)whole.width * (size_t)whole.height);
    }
    if (agree_in(pictures, whole))
        return metrics;
    // SSIM leaves out the border that its window would overhang, unless nothing else is left.
    Area inner = area_within(area_widened(whole, -SSIM_RADIUS), whole);
    size_t strips = piece_count((size_t)whole.height, TILE_HEIGHT);
    Work work = {.pictures = pictures,
                 .ignored = ignored,
                 .isa = cpu.isa,
                 .filters = filters_make(),
                 .whole = whole,
                 .ssim_area = count_pixels(inner, ignored) ? inner : whole,
                 .flip_map = flip_map ? flip_map->items : NULL,
                 .strips = memory_new(strips, sizeof(Sums))};
    pool_run(cpu.pool, strips + 1, do_job, &work);
    fill_in(&metrics, &work, add_strips(work.strips, strips));
    free(work.strips);
    return metrics;
}
