#include "io/video/palette.h"

#include <libimagequant.h>
#include <math.h>

enum { ALL_COLORS = 1 << 24, MAX_ENTRIES = 100000 };

typedef ARRAY(liq_histogram_entry) HistogramEntries;

// Some builds of libimagequant use OpenMP, and their sums then depend on the number of threads.
__attribute__((weak)) void omp_set_num_threads(int threads);

void palette_histogram_add(ColorHistogram *histogram, const Image *image) {
    // Only the pages that a film's colours touch take up memory.
    if (!histogram->counts)
        histogram->counts = memory_new(ALL_COLORS, sizeof *histogram->counts);
    const uint8_t *end = image->pixels.items + image->pixels.count;
    for (const uint8_t *pixel = image->pixels.items; pixel < end; pixel += 3) {
        uint32_t *count = &histogram->counts[palette_pack_color(pixel[0], pixel[1], pixel[2])];
        *count += *count < UINT32_MAX;
    }
}

void palette_histogram_free(ColorHistogram *histogram) {
    free(histogram->counts);
    histogram->counts = NULL;
}

// One entry for the colours in a cubic bin, at their mean. Its weight is their pixel count to the
// power 3/4, or a large backdrop would leave few colours for the small things that move in front of
// it.
static void add_bin(const ColorHistogram *histogram, uint32_t corner, unsigned side,
                    HistogramEntries *entries) {
    uint64_t pixels = 0, sums[3] = {0};
    for (unsigned red = 0; red < side; red++)
        for (unsigned green = 0; green < side; green++)
            for (unsigned blue = 0; blue < side; blue++) {
                uint32_t color = corner | red << 16 | green << 8 | blue;
                uint64_t count = histogram->counts[color];
                pixels += count;
                for (int channel = 0; count && channel < 3; channel++)
                    sums[channel] += count * palette_color_channel(color, channel);
            }
    if (!pixels)
        return;
    uint8_t mean[3];
    for (int channel = 0; channel < 3; channel++)
        mean[channel] = (uint8_t)((sums[channel] + pixels / 2) / pixels);
    ARRAY_PUSH(*entries,
               (liq_histogram_entry){{mean[0], mean[1], mean[2], 255},
                                     (unsigned)sqrt((double)pixels * sqrt((double)pixels))});
}

// Fails if this bin size gives too many entries.
static bool bin_colors(const ColorHistogram *histogram, unsigned side, HistogramEntries *entries) {
    entries->count = 0;
    for (unsigned red = 0; red < 256 && entries->count <= MAX_ENTRIES; red += side)
        for (unsigned green = 0; green < 256; green += side)
            for (unsigned blue = 0; blue < 256; blue += side)
                add_bin(histogram, red << 16 | green << 8 | blue, side, entries);
    return entries->count <= MAX_ENTRIES;
}

static void add_color(Palette *palette, liq_color color) {
    palette->colors[palette->count++] = palette_pack_color(color.r, color.g, color.b);
}

static bool quantize(const HistogramEntries *entries, Palette *palette, Error *error) {
    const double srgb = 0; // in place of a gamma
    if (omp_set_num_threads)
        omp_set_num_threads(1);
    liq_attr *settings = memory_require(liq_attr_create());
    liq_histogram *liq_colors = memory_require(liq_histogram_create(settings));
    liq_result *result = NULL;
    liq_error status = liq_set_max_colors(settings, MAX_PALETTE_COLORS);
    if (status == LIQ_OK)
        status = liq_histogram_add_colors(liq_colors, settings, entries->items, (int)entries->count,
                                          srgb);
    if (status == LIQ_OK)
        status = liq_histogram_quantize(liq_colors, settings, &result);
    if (status == LIQ_OK) {
        const liq_palette *chosen = liq_get_palette(result);
        for (unsigned i = 0; i < chosen->count; i++)
            add_color(palette, chosen->entries[i]);
        liq_result_destroy(result);
    }
    liq_histogram_destroy(liq_colors);
    liq_attr_destroy(settings);
    return status == LIQ_OK ||
           FAIL(error, "cannot choose a palette: libimagequant's error %d", status);
}

bool palette_choose(const ColorHistogram *histogram, Palette *palette, Error *error) {
    *palette = (Palette){0};
    if (!histogram->counts)
        return FAIL(error, "there are no frames");
    HistogramEntries entries = {0};
    for (unsigned side = 1; !bin_colors(histogram, side, &entries);)
        side *= 2;
    bool all_fit = entries.count <= MAX_PALETTE_COLORS;
    for (size_t i = 0; all_fit && i < entries.count; i++)
        add_color(palette, entries.items[i].color);
    bool ok = all_fit || quantize(&entries, palette, error);
    free(entries.items);
    return ok;
}
