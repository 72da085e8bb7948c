// Each task measures a strip of tiles, and the strips' sums are reduced in order. A tile whose
// images agree, out to the filters' radius, costs only a memcmp.
#include "tools/compare/metrics/metrics.h"

#include "tools/compare/metrics/normalize.h"
#include "tools/compare/metrics/region.h"
#include "tools/compare/metrics/tile.h"

DECLARE_KERNEL(MetricKernel, ssim_of_tile);
DECLARE_KERNEL(MetricKernel, flip_of_tile);

typedef struct {
    size_t pixels;
    unsigned max_error; // at the images' own bit depth
    int max_x, max_y;
    double squared_error, ssim_loss, flip;
} MetricSums;

typedef struct {
    const Image *images;
    const PixelRects *ignored;
    Isa isa;
    MetricFilters filters;
    PixelRect whole, ssim_rect;
    uint8_t *flip_map;
    MetricSums *strips;
    WorstRegion region;
} MetricsJob;

static PixelRect rect_expand(PixelRect rect, int margin) {
    return (PixelRect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                       rect.height + 2 * margin};
}

// Marks the pixels of a row of `rect` that are not ignored.
static void mark_counted(const PixelRects *ignored, PixelRect rect, int y, bool *is_counted) {
    memset(is_counted, true, (size_t)rect.width);
    for (size_t i = 0; i < ignored->count; i++) {
        PixelRect part =
            pixel_rect_intersect(ignored->items[i], (PixelRect){rect.x, y, rect.width, 1});
        if (part.width)
            memset(is_counted + part.x - rect.x, false, (size_t)part.width);
    }
}

static size_t count_pixels(PixelRect rect, const PixelRects *ignored) {
    if (!ignored->count)
        return (size_t)rect.width * (size_t)rect.height;
    size_t count = 0;
    bool *is_counted = memory_new((size_t)rect.width, sizeof *is_counted);
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        mark_counted(ignored, rect, y, is_counted);
        for (int x = 0; x < rect.width; x++)
            count += is_counted[x];
    }
    free(is_counted);
    return count;
}

static bool equal_in(const Image images[2], PixelRect rect) {
    size_t pixel_bytes = image_row_bytes(images) / (size_t)images->width;
    size_t start = (size_t)rect.x * pixel_bytes;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        if (memcmp(image_row(&images[0], y) + start, image_row(&images[1], y) + start,
                   (size_t)rect.width * pixel_bytes) != 0)
            return false;
    return true;
}

static unsigned abs_diff(unsigned a, unsigned b) { return a > b ? a - b : b - a; }
static unsigned max_unsigned(unsigned a, unsigned b) { return a > b ? a : b; }

// The maximum difference over a pixel's channels. Colour counts only if neither alpha is 0.
static inline unsigned pixel_error(const Image images[2], size_t at) {
    unsigned error = 0;
    if (images->channels == 4) {
        unsigned a = image_value(&images[0], at + 3), b = image_value(&images[1], at + 3);
        error = abs_diff(a, b);
        if (!a || !b)
            return error;
    }
    UNROLLED for (size_t channel = 0; channel < 3; channel++) error =
        max_unsigned(error, abs_diff(image_value(&images[0], at + channel),
                                     image_value(&images[1], at + channel)));
    return error;
}

static void add_pixel_errors(const Image images[2], PixelRect rect, int y, MetricSums *sums) {
    size_t pixels = 0, row = (size_t)y * (size_t)images->width;
    for (int x = rect.x; x < rect.x + rect.width; x++) {
        unsigned error = pixel_error(images, (row + (size_t)x) * (size_t)images->channels);
        pixels += error > 0;
        if (error > sums->max_error) {
            sums->max_error = error;
            sums->max_x = x;
            sums->max_y = y;
        }
    }
    sums->pixels += pixels;
}

// Row `y` is counted from the tile's top.
static void add_tile_row(const MetricsJob *job, const MetricTile *tile, PixelRect rect, int y,
                         MetricSums *sums) {
    bool is_counted[TILE_WIDTH];
    mark_counted(job->ignored, rect, rect.y + y, is_counted);
    PixelRect inner =
        pixel_rect_intersect(job->ssim_rect, (PixelRect){rect.x, rect.y + y, rect.width, 1});
    double squared_error = 0, loss = 0, flip = 0;
    for (int x = 0; x < rect.width; x++) {
        float square = 0;
        for (int channel = 0; channel < tile->channels; channel++) {
            int at = (y + MAX_RADIUS) * TILE_STRIDE + TILE_MARGIN + x;
            float difference = tile->values[0][channel][at] - tile->values[1][channel][at];
            square += difference * difference;
        }
        squared_error += square;
        flip += is_counted[x] ? tile->flip[y][x] : 0;
        bool is_inner = rect.x + x >= inner.x && rect.x + x < inner.x + inner.width;
        loss += is_counted[x] && is_inner ? tile->ssim_loss[y][x] : 0;
    }
    sums->squared_error += squared_error;
    sums->ssim_loss += loss;
    sums->flip += flip;
    add_pixel_errors(job->images, rect, rect.y + y, sums);
    size_t start = (size_t)(rect.y + y) * (size_t)job->whole.width + (size_t)rect.x;
    for (int x = 0; job->flip_map && x < rect.width; x++)
        job->flip_map[start + (size_t)x] =
            (uint8_t)(is_counted[x] ? ceilf(tile->flip[y][x] * 255) : 0);
}

static void fill_tile(MetricTile *tile, const Image images[2], PixelRect rect) {
    tile->width = (rect.width + TILE_MARGIN - 1) / TILE_MARGIN * TILE_MARGIN;
    tile->height = rect.height;
    tile->channels = images->channels;
    for (int image = 0; image < 2; image++) {
        for (int y = 0; y < rect.height + 2 * MAX_RADIUS; y++) {
            float *rows[4];
            for (int channel = 0; channel < 4; channel++)
                rows[channel] = tile->values[image][channel] + y * TILE_STRIDE;
            normalize_read_row(&images[image], rect.y + y - MAX_RADIUS, rect.x - TILE_MARGIN,
                               tile->width + 2 * TILE_MARGIN, rows);
        }
    }
}

static void measure_strip(const MetricsJob *job, size_t strip) {
    Bytes storage = {0};
    for (int x = 0; x < job->whole.width; x += TILE_WIDTH) {
        PixelRect rect = pixel_rect_intersect(
            (PixelRect){x, (int)strip * TILE_HEIGHT, TILE_WIDTH, TILE_HEIGHT}, job->whole);
        if (equal_in(job->images, pixel_rect_intersect(rect_expand(rect, MAX_RADIUS), job->whole)))
            continue;
        MetricTile *tile = bytes_reserve_aligned(&storage, sizeof *tile);
        fill_tile(tile, job->images, rect);
        ssim_of_tile[job->isa](tile, &job->filters);
        flip_of_tile[job->isa](tile, &job->filters);
        for (int y = 0; y < rect.height; y++)
            add_tile_row(job, tile, rect, y, &job->strips[strip]);
    }
    free(storage.items);
}

// The region search is the longest task, so it starts first.
static void run_task(void *context, size_t task) {
    MetricsJob *job = context;
    if (task == 0)
        job->region = region_find_worst(job->images, job->isa);
    else
        measure_strip(job, task - 1);
}

static MetricSums reduce_strips(const MetricSums *strips, size_t count) {
    MetricSums total = {0};
    for (const MetricSums *strip = strips; strip < strips + count; strip++) {
        total.pixels += strip->pixels;
        total.squared_error += strip->squared_error;
        total.ssim_loss += strip->ssim_loss;
        total.flip += strip->flip;
        if (strip->max_error > total.max_error) {
            total.max_error = strip->max_error;
            total.max_x = strip->max_x;
            total.max_y = strip->max_y;
        }
    }
    return total;
}

Metrics metrics_of_equals(int width, int height, const PixelRects *ignored) {
    return (Metrics){.values = {[METRIC_PSNR] = INFINITY, [METRIC_SSIM] = 1},
                     .counted = count_pixels((PixelRect){0, 0, width, height}, ignored)};
}

static void finish_metrics(Metrics *metrics, const MetricsJob *job, MetricSums sums) {
    double channels = job->images->channels, counted = (double)metrics->counted;
    double *values = metrics->values;
    values[METRIC_REGION] = job->region.score;
    values[METRIC_PIXELS] = (double)sums.pixels;
    values[METRIC_MAX_ERROR] = job->images->is_16bit ? sums.max_error / 257.0 : sums.max_error;
    values[METRIC_PSNR] = 10 * log10(255 * 255 * channels * counted / sums.squared_error);
    values[METRIC_SSIM] =
        1 - sums.ssim_loss / channels / (double)count_pixels(job->ssim_rect, job->ignored);
    values[METRIC_FLIP] = sums.flip / counted;
    metrics->worst =
        job->region.score > 0 ? job->region.rect : (PixelRect){sums.max_x, sums.max_y, 1, 1};
}

Metrics metrics_measure(Image images[2], const PixelRects *ignored, Cpu cpu, Bytes *flip_map) {
    normalize_images(images, ignored);
    PixelRect whole = {0, 0, images->width, images->height};
    Metrics metrics = metrics_of_equals(whole.width, whole.height, ignored);
    if (flip_map) {
        flip_map->count = 0;
        ARRAY_EXTEND(*flip_map, (size_t)whole.width * (size_t)whole.height);
    }
    if (equal_in(images, whole))
        return metrics;
    // SSIM omits the border that its window would overhang, unless nothing else is left.
    PixelRect inner = pixel_rect_intersect(rect_expand(whole, -SSIM_RADIUS), whole);
    size_t strips = pool_range_count((size_t)whole.height, TILE_HEIGHT);
    MetricsJob job = {.images = images,
                      .ignored = ignored,
                      .isa = cpu.isa,
                      .filters = filters_make(),
                      .whole = whole,
                      .ssim_rect = count_pixels(inner, ignored) ? inner : whole,
                      .flip_map = flip_map ? flip_map->items : NULL,
                      .strips = memory_new(strips, sizeof(MetricSums))};
    pool_run(cpu.pool, strips + 1, run_task, &job);
    finish_metrics(&metrics, &job, reduce_strips(job.strips, strips));
    free(job.strips);
    return metrics;
}
