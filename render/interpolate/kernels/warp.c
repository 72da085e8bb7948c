// Warps both anchors' colours along the optical flow, and blends them. A cell is copied if its
// probes allow that and the two agree; a few pixels on which they do not are traced.
#include "core/model/input_limits.h"
#include "render/interpolate/interpolate.h"
#include "render/interpolate/kernels/cell_flows.h"
#include "render/interpolate/kernels/patch.h"
#include "render/interpolate/kernels/resample.h"

// Single pixels may differ between the anchors by this many times what a cell's mean may. Where
// they flow, the anchors alias differently, which adds a share of the contrast that both show
// there, up to so many times more.
#define PIXEL_TOLERANCE 3.f
#define ALIASING_SHARE 0.35f
#define MAX_ALIASING 6.f

// A pixel is traced if resampling would blur it by this many tolerances.
#define MAX_BLUR 1.4f

// How much of the variance of those differences may add to the square of their mean.
#define NOISE_ALLOWANCE 1.5f

enum { RUN_CELLS = LANES / CELL_SIDE, MAX_PIXEL_BYTES = 8 };

// With more, it is cheaper to draw the whole cell.
enum { MAX_PATCHED_PIXELS = 10 };

WarpKernel KERNEL_VARIANT(warp_cells);

// One row of cells.
typedef struct {
    const ResolvedSettings *settings;
    const Reprojection *reprojection;
    Image *image;
    int top, lines;
    float tolerance; // of the anchors' squared difference over the channels, in 16-bit levels
    float pixel_tolerance, max_aliasing; // in each channel
    uint8_t *modes;
    uint16_t patches[MAX_IMAGE_SIDE / LANES][CELL_SIDE]; // a bit for each pixel, by run and line
    bool changed;
} CellRow;

// LANES pixels across, and a cell high.
typedef struct {
    PackedPixels pixels[CELL_SIDE];
    unsigned disputed[CELL_SIDE]; // a bit for each pixel on which the anchors disagree
    Real3 difference;             // between the anchors in the rest, summed down each column
    Real squares;                 // likewise
} WarpedRun;

// One value of each cell of a run, for each of its pixels.
KERNEL_INLINE Real spread_over_cells(const Real *cells, int run) {
    const float *values = (const float *)cells + run * RUN_CELLS;
    Real spread = real_splat(values[0]);
    UNROLLED for (int cell = 1; cell < RUN_CELLS; cell++) spread =
        real_select(mask_below(cell * CELL_SIDE), spread, real_splat(values[cell]));
    return spread;
}

// The flows along the top and the bottom of a run.
typedef struct {
    Real sides[2 * ANCHORS][2];
    Real masking; // a factor on the pixels' tolerances
    Mask flows;
} RunFlows;

KERNEL_INLINE RunFlows run_flows(const CellFlows *cells, int run, Mask active) {
    RunFlows flows = {.masking = 1 + spread_over_cells(&cells->masking, run), .flows = mask_none()};
    Real t = (real_from_ints(ints_iota() & (CELL_SIDE - 1)) + 0.5f) * (1.f / CELL_SIDE);
    for (int plane = 0; plane < 2 * ANCHORS; plane++) {
        for (int side = 0; side < 2; side++) {
            const Real *corners = &cells->flows[plane][2 * side];
            Real flow = flows.sides[plane][side] =
                real_lerp(spread_over_cells(corners, run), spread_over_cells(corners + 1, run), t);
            flows.flows |= active & real_less(real_splat(0.25f / FLOW_STEPS), real_abs(flow));
        }
    }
    return flows;
}

KERNEL_INLINE void warp_run(const CellRow *row, const RunFlows *flows, int x, Mask active,
                            bool has_alpha, WarpedRun *run) {
    const AnchorPair *pair = &row->reprojection->pair;
    run->difference = real3_splat(0);
    run->squares = real_splat(0);
    Real max_blur = flows->masking * (MAX_BLUR * MAX_LEVEL * row->reprojection->tolerance);
    for (int line = 0, y = row->top; line < row->lines; line++, y++) {
        Real t = real_splat(((float)line + 0.5f) / CELL_SIDE);
        Mask agrees = active;
        Resampled warped[ANCHORS];
        for (int k = 0; k < ANCHORS; k++) {
            const Anchor *anchor = pair->anchors[k];
            const Real *across = flows->sides[2 * k], *down = flows->sides[2 * k + 1];
            warped[k] =
                !mask_any(flows->flows)
                    ? (Resampled){load_pixels(anchor, anchor_index(anchor, x, y), has_alpha)}
                    : resample(row->settings, anchor, x, y,
                               (Real2){real_lerp(across[0], across[1], t),
                                       real_lerp(down[0], down[1], t)},
                               has_alpha, &agrees);
        }
        Rgba change = rgba_add_scaled(warped[1].value, warped[0].value, real_splat(-1)),
             blend = rgba_add_scaled(warped[0].value, change, real_splat(pair->weight));
        Real square = real3_dot(change.color, change.color) + 3 * change.alpha * change.alpha;
        Real aliasing = real_minf(ALIASING_SHARE * real_min(warped[0].contrast, warped[1].contrast),
                                  row->max_aliasing),
             limit = row->pixel_tolerance + real_where(flows->flows, aliasing * flows->masking);
        Real blur = real_lerp(warped[0].error, warped[1].error, real_splat(pair->weight));
        agrees &= real_less_equal(square, 3 * limit * limit) & real_less_equal(blur, max_blur);
        run->squares += real_where(agrees, square);
        run->difference = real3_add(run->difference, real3_where(agrees, change.color));
        run->disputed[line] = mask_bits(mask_and_not(active, agrees));
        run->pixels[line] =
            pack_levels(row->settings, blend.color, blend.alpha, ints_iota() + x, ints_splat(y));
    }
}

KERNEL_INLINE float cell_mean(Real columns, int cell) {
    const int first = cell * CELL_SIDE;
    return ((columns[first] + columns[first + 1]) + (columns[first + 2] + columns[first + 3])) /
           (CELL_SIDE * CELL_SIDE);
}

// Whether the anchors' means differ by more than would show, or than their noise explains.
KERNEL_INLINE bool has_new_light(const CellRow *row, const WarpedRun *run, int cell) {
    float red = cell_mean(run->difference.x, cell), green = cell_mean(run->difference.y, cell),
          blue = cell_mean(run->difference.z, cell);
    float square = red * red + green * green + blue * blue,
          variance = cell_mean(run->squares, cell) - square;
    return square > row->tolerance + NOISE_ALLOWANCE * variance;
}

// Leaves to the path tracer the cells whose light has changed, or that have many disputed pixels.
KERNEL_INLINE void judge_cells(CellRow *row, const WarpedRun *run, int x) {
    uint16_t *patches = row->patches[x / LANES];
    for (int cell = 0; cell < RUN_CELLS; cell++) {
        uint8_t *mode = &row->modes[x / CELL_SIDE + cell];
        unsigned pixels = ((1U << CELL_SIDE) - 1) << cell * CELL_SIDE;
        int disputed = 0;
        for (int line = 0; line < row->lines; line++)
            disputed += __builtin_popcount(run->disputed[line] & pixels);
        if (*mode == CELL_COPY && (disputed > MAX_PATCHED_PIXELS || has_new_light(row, run, cell)))
            *mode = CELL_RELIGHT;
        for (int line = 0; disputed && *mode == CELL_COPY && line < row->lines; line++)
            patches[line] |= (uint16_t)(run->disputed[line] & pixels);
        row->changed |= disputed > 0;
    }
}

KERNEL_INLINE void write_run(CellRow *row, const WarpedRun *run, int x) {
    Image *image = row->image;
    size_t size = (size_t)image->channels * (image->is_16bit ? 2 : 1);
    int count = image->width - x < LANES ? image->width - x : LANES;
    for (int line = 0; line < row->lines; line++) {
        uint8_t before[LANES * MAX_PIXEL_BYTES],
            *pixels = image_row(image, row->top + line) + (size_t)x * size;
        if (!row->changed)
            memcpy(before, pixels, (size_t)count * size);
        write_pixels(&run->pixels[line], 0, count, image, x, row->top + line);
        row->changed = row->changed || memcmp(before, pixels, (size_t)count * size) != 0;
    }
}

// LANES cells, from that column.
static void warp_cell_group(const FrameScene *scene, CellRow *row, int column, int columns) {
    CellFlows cells;
    cell_flows_load(scene, row->reprojection, row->top / CELL_SIDE, column, &cells);
    for (int lane = 0; lane < LANES && column + lane < columns; lane++)
        row->modes[column + lane] = (uint8_t)cells.mode[lane];
    for (int run = 0, x = column * CELL_SIDE; run < CELL_SIDE && x < row->settings->width;
         run++, x += LANES) {
        Mask active = mask_and_not(mask_below(row->settings->width - x),
                                   real_positive(spread_over_cells(&cells.mode, run)));
        if (!mask_any(active))
            continue;
        RunFlows flows = run_flows(&cells, run, active);
        WarpedRun warped;
        if (row->settings->transparent)
            warp_run(row, &flows, x, active, true, &warped);
        else
            warp_run(row, &flows, x, active, false, &warped);
        judge_cells(row, &warped, x);
        write_run(row, &warped, x);
    }
}

static void patch_line(const FrameScene *scene, const CellRow *row, int line) {
    SupersampleBatch batch;
    batch_begin(&batch, scene, row->top + line, edge_rays(row->settings), 0);
    for (int left = 0; left < row->settings->width; left += LANES) {
        for (unsigned remaining = row->patches[left / LANES][line]; remaining;
             remaining &= remaining - 1) {
            int x = left + __builtin_ctz(remaining);
            if (row->modes[x / CELL_SIDE] == CELL_COPY && batch_add(&batch, x))
                patch_pixels(&batch, row->reprojection, row->modes, row->image);
        }
    }
    patch_pixels(&batch, row->reprojection, row->modes, row->image);
}

void KERNEL_VARIANT(warp_cells)(const FrameScene *scene, const Reprojection *reprojection,
                                Image *image, int index) {
    CellRow row;
    row.settings = &scene->render_scene->settings;
    row.reprojection = reprojection;
    row.image = image;
    row.top = index * CELL_SIDE;
    row.lines = image->height - row.top < CELL_SIDE ? image->height - row.top : CELL_SIDE;
    float limit = MAX_LEVEL * reprojection->max_disagreement;
    row.tolerance = 3 * limit * limit;
    // A pixel that the nearer anchor hides is wrong by the whole difference, however near that is.
    row.pixel_tolerance = PIXEL_TOLERANCE * MAX_LEVEL * reprojection->tolerance;
    row.max_aliasing = MAX_ALIASING * limit;
    row.modes = reprojection->modes.items + (size_t)index * reprojection->pitch;
    row.changed = false;
    memset(row.patches, 0, sizeof row.patches);
    int columns = (image->width + CELL_SIDE - 1) / CELL_SIDE;
    for (int column = 0; column < columns; column += LANES)
        warp_cell_group(scene, &row, column, columns);
    for (int line = 0; line < row.lines; line++)
        patch_line(scene, &row, line);
    reprojection->changed_rows.items[index] =
        row.changed || cells_are_drawn((CellModes){row.modes}, 0, 0, image->width);
}
