// Draws heat maps, and writes them to a file or a folder.
#include "tools/compare/images/heat_map.h"

#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/pipeline.h"
#include "io/image/png_file.h"
#include "tools/compare/images/pairing.h"

// Lightness rises all the way, so the map also reads in grey.
const uint8_t HEAT_COLORS[HEAT_STOPS][3] = {{52, 28, 112},  {122, 36, 140}, {196, 52, 112},
                                            {244, 104, 66}, {254, 182, 76}, {255, 250, 200}};
static const uint8_t MARKER_COLOR[] = {70, 230, 240}, IGNORED_COLOR[] = {44, 62, 74};

static uint8_t *pixel_at(const Image *map, int x, int y) { return image_row(map, y) + 3 * x; }

// The smallest errors are translucent, but never invisible.
static void blend_error(uint8_t pixel[3], int error) {
    enum { FULL = UINT8_MAX, MIN_OPACITY = 70, OPACITY_PER_STEP = 5, DIMMING = 4 };
    int grey = (2 * pixel[0] + 5 * pixel[1] + pixel[2]) / 8 / DIMMING;
    int opacity = error ? MIN_OPACITY + OPACITY_PER_STEP * error : 0;
    opacity = opacity < FULL ? opacity : FULL;
    int position = error * (HEAT_STOPS - 1),
        stop = error == FULL ? HEAT_STOPS - 2 : position / FULL;
    for (int channel = 0; channel < 3; channel++) {
        int low = HEAT_COLORS[stop][channel], high = HEAT_COLORS[stop + 1][channel];
        int heat = low + (high - low) * (position - stop * FULL) / FULL;
        pixel[channel] = (uint8_t)(grey + (heat - grey) * opacity / FULL);
    }
}

static void hatch(Image *map, PixelRect rect) {
    enum { PITCH = 8, LINE = 2 };
    rect = pixel_rect_intersect(rect, (PixelRect){0, 0, map->width, map->height});
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            if ((x + y) % PITCH < LINE)
                memcpy(pixel_at(map, x, y), IGNORED_COLOR, 3);
}

// The box is offset from the region, so that it hides little of the error.
static void draw_box(Image *map, PixelRect rect) {
    int line_width = 1 + (map->width < map->height ? map->width : map->height) / 700,
        gap = 6 * line_width;
    int outset = gap + line_width;
    PixelRect outer = {rect.x - outset, rect.y - outset, rect.width + 2 * outset,
                       rect.height + 2 * outset};
    PixelRect clipped = pixel_rect_intersect(outer, (PixelRect){0, 0, map->width, map->height});
    for (int y = clipped.y; y < clipped.y + clipped.height; y++)
        for (int x = clipped.x; x < clipped.x + clipped.width; x++)
            if (x < rect.x - gap || x >= rect.x + rect.width + gap || y < rect.y - gap ||
                y >= rect.y + rect.height + gap)
                memcpy(pixel_at(map, x, y), MARKER_COLOR, 3);
}

void heat_map_draw(const Comparison *comparison, PairBuffers *buffers, Cpu cpu, Image *map) {
    Bytes errors = {0};
    Metrics metrics = metrics_measure(buffers->images, &comparison->ignored, cpu, &errors);
    image_flatten(&buffers->images[SIDE_REFERENCE], map);
    for (size_t i = 0; i < errors.count; i++)
        blend_error(map->pixels.items + 3 * i, errors.items[i]);
    free(errors.items);
    for (size_t i = 0; i < comparison->ignored.count; i++)
        hatch(map, comparison->ignored.items[i]);
    if (metrics_differ(&metrics))
        draw_box(map, metrics.worst);
}

static bool is_one_file(const char *path) {
    return path_has_extension(path, ".png") || path_is_stream(path);
}

bool heat_map_check_path(const Comparison *comparison, const char *path, Error *error) {
    if (!pairing_check_output(comparison, path, error))
        return false;
    if (is_one_file(path))
        return output_file_probe(path, error);
    return comparison->of_folders ? path_make_folders(path, error)
                                  : FAIL(error, "%s: this output's name must end in .png", path);
}

static bool write_one(const Comparison *comparison, const ImagePair *pair, const char *path,
                      Cpu cpu, Error *error) {
    PairBuffers buffers = {0};
    PngWriter writer = {cpu.pool};
    Image map = {0};
    bool ok = pairing_check_output(comparison, path, error) &&
              comparison_load(comparison, pair, true, &buffers, error);
    if (ok)
        heat_map_draw(comparison, &buffers, cpu, &map);
    ok = ok &&
         png_file_write(&writer, path, &map, (PngMetadata){.settings = HEAT_MAP_SETTINGS}, error);
    free(map.pixels.items);
    png_writer_free(&writer);
    pair_buffers_free(&buffers);
    return ok;
}

static const ImagePair *worst_measured(const Comparison *comparison) {
    for (size_t i = 0; i < comparison->worst_pair_count; i++)
        if (comparison->worst_pairs[i].pair->kind == PAIR_MEASURED)
            return comparison->worst_pairs[i].pair;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        if (comparison->pairs.items[i].kind == PAIR_MEASURED)
            return &comparison->pairs.items[i];
    return NULL;
}

typedef struct {
    const Comparison *comparison;
    const char *folder;
    Cpu cpu;
    const Progress *progress;
} HeatMapJob;

static bool map_if_failed(void *context, size_t slot, size_t index, Error *error) {
    (void)slot;
    const HeatMapJob *job = context;
    const ImagePair *pair = &job->comparison->pairs.items[index];
    char *path = path_join(job->folder, pair->name);
    bool ok = pair->kind != PAIR_MEASURED || pair_passes(pair) ||
              write_one(job->comparison, pair, path, job->cpu, error);
    free(path);
    return ok;
}

static bool report_progress(void *context, size_t slot, size_t index, Error *error) {
    (void)slot;
    const HeatMapJob *job = context;
    return progress_update(job->progress, "mapping", (long)index + 1,
                           (long)job->comparison->pairs.count, error);
}

bool heat_map_write(const Comparison *comparison, const char *path, Cpu cpu,
                    const Progress *progress, Error *error) {
    if (!is_one_file(path)) {
        Pipeline pipeline = {comparison->pairs.count, comparison_slots(comparison, cpu.pool),
                             map_if_failed, report_progress,
                             &(HeatMapJob){comparison, path, cpu, progress}};
        return pipeline_run(&pipeline, cpu.pool, error);
    }
    const ImagePair *pair = worst_measured(comparison);
    if (!pair)
        progress_warn(progress, WARNING_INCOMPLETE,
                      "%s: not written, as there are no two pictures of one size", path);
    return !pair || write_one(comparison, pair, path, cpu, error);
}
