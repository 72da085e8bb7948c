#include "render/accel/screen_grid_build.h"

#include "render/accel/motion_bounds.h"
#include "render/scene/color.h"

enum {
    MIN_PIXELS_A_BODY = 4, // with fewer, hanging a curtain costs more than it saves
    MIN_CELL_BITS = 3,
    MIN_CELLS_FOR_A_SILHOUETTE = 12,
    // Phong mode's packets start on any pixel, and so reach this far out of their first one's cell.
    PHONG_OVERHANG = 3,
    MAX_SUN_CELLS = 1 << 20, // along a side, before the curtain repeats them
    SUN_CELLS_A_BODY = 4,
};

// A body thinner than this many pixels could slip between their centres.
#define THIN_PIXELS 1.5

// Starts the footprints with the handles of a troupe's bodies, but for its planes.
static void list_troupe(const Troupe *troupe, uint32_t flags, Footprints *footprints) {
    static const uint32_t marks[TREES] = {
        [SHAPE_BOX] = CURTAIN_BOX, [TREE_OF_SUNDRIES] = CURTAIN_BOX | CURTAIN_SUNDRY};
    for (size_t kind = 0; kind < COUNT_OF(troupe->trees); kind++) {
        const Bvh *tree = &troupe->trees[kind].binary;
        for (size_t i = 0; i < tree->items.count; i++)
            ARRAY_PUSH(footprints->items,
                       (Footprint){.handle = tree->items.items[i].id | flags | marks[kind]});
    }
}

static void list_bodies(const FrameScene *stage, Footprints *footprints) {
    footprints->items.count = footprints->silhouettes.count = 0;
    list_troupe(&stage->solid, 0, footprints);
    list_troupe(&stage->glass, CURTAIN_GLASS, footprints);
}

static bool needs_silhouette(const Footprint *cells, int bits) {
    return cells->handle & CURTAIN_BOX && (double)(((cells->right - cells->left) >> bits) + 1) *
                                                  (((cells->bottom - cells->top) >> bits) + 1) >=
                                              MIN_CELLS_FOR_A_SILHOUETTE;
}

static void give_silhouette(Footprints *footprints, Footprint *cells, Silhouette silhouette) {
    ARRAY_PUSH(footprints->silhouettes, silhouette);
    cells->silhouette = (uint32_t)footprints->silhouettes.count;
}

static int32_t power_of_two_from(double least) {
    int32_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

static bool is_affordable(const Curtain *curtain, const Footprints *footprints) {
    return curtain_load(curtain, footprints) <= 12 * footprints->items.count + (1 << 16);
}

static Mat3 axes_of(const Lens *lens) {
    return (Mat3){{vec3_unit(vec3_from(lens->right)), vec3_unit(vec3_from(lens->down)),
                   vec3_from(lens->forward)}};
}

// In pixels from the picture's middle, and z as the least distance. Empty if it is behind the lens.
static Aabb3d seen_through(const FrameScene *stage, const Lens *lens, Aabb3d region) {
    if (region.max.z <= 0)
        return AABB3D_EMPTY;
    Vec3 scale = vec3_all(1 / (double)lens->pixel), far_scale = scale;
    double near = region.min.z;
    if (!stage->orthographic) {
        scale = vec3_scale(scale, 1 / scalar_max(region.min.z, 1e-30));
        far_scale = vec3_scale(far_scale, 1 / region.max.z);
        near = vec3_length(vec3_max(vec3_max(region.min, vec3_negate(region.max)), vec3_all(0)));
    }
    Aabb3d seen = {vec3_min(vec3_mul(region.min, scale), vec3_mul(region.min, far_scale)),
                   vec3_max(vec3_mul(region.max, scale), vec3_mul(region.max, far_scale))};
    seen.min.z = near;
    return seen;
}

// A box that reaches behind the lens gets none.
static void silhouette_for_camera(const FrameScene *stage, Footprints *footprints,
                                  Footprint *pixels, double margin) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Sweep sweep = sweep_of(stage, pixels->handle);
    Silhouette silhouette;
    for (int k = 0; k < 2 * stage->lens_count; k++) {
        const Lens *lens = &stage->lenses.items[k / 2];
        Mat3 axes = axes_of(lens);
        Corners box = sweep.ends[k % 2];
        for (Vec3 *corner = box.corners; corner < box.corners + 8; corner++) {
            Vec3 seen = mat3_apply_transposed(&axes, vec3_sub(*corner, vec3_from(lens->position)));
            if (!stage->orthographic && seen.z <= 1e-3 * (fabs(seen.x) + fabs(seen.y)))
                return;
            *corner = vec3_add_scaled((Vec3){plan->width / 2.0, plan->height / 2.0, 0}, seen,
                                      1 / (lens->pixel * (stage->orthographic ? 1 : seen.z)));
        }
        if (k == 0)
            silhouette = silhouette_along(&box);
        silhouette_add(&silhouette, &box, margin);
    }
    give_silhouette(footprints, pixels, silhouette);
}

// Leaves them in pixels, and drops those out of the picture.
static void project_for_camera(FrameScene *stage, int overhang, Footprints *footprints) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    // Between two lenses, the camera strays a little from both.
    double margin = stage->lens_count > 1 ? 2 : 0.1;
    Vec3 middle = {plan->width / 2.0, plan->height / 2.0, 0},
         last = {plan->width - 1, plan->height - 1, 0};
    Mat3 first_axes = axes_of(stage->lenses.items);
    size_t kept = 0;
    stage->has_thin_bodies = false;
    for (size_t i = 0; i < footprints->items.count; i++) {
        uint32_t handle = footprints->items.items[i].handle;
        Aabb3d seen = AABB3D_EMPTY;
        double thickness = 0;
        for (const Lens *lens = stage->lenses.items; lens < stage->lenses.items + stage->lens_count;
             lens++) {
            Mat3 axes = lens == stage->lenses.items ? first_axes : axes_of(lens);
            Extent extent = extent_of(stage, handle, &axes, vec3_from(lens->position));
            seen = aabb3d_union(seen, seen_through(stage, lens, extent.region));
            thickness = extent.thickness / lens->pixel;
        }
        Vec3 low = vec3_sub(vec3_add(seen.min, middle), vec3_all(margin)),
             high = vec3_add(vec3_add(seen.max, middle), vec3_all(margin));
        if (low.x > plan->width || low.y > plan->height || high.x < 0 || high.y < 0)
            continue;
        stage->has_thin_bodies |= thickness < THIN_PIXELS * (stage->orthographic ? 1 : seen.min.z);
        low = vec3_min(vec3_max(vec3_sub(low, vec3_all(overhang)), vec3_all(0)), last);
        high = vec3_min(high, last);
        double near = seen.min.z - fabs(seen.min.z) * (stage->lens_count > 1 ? 0.02 : 1e-6);
        Footprint *pixels = &footprints->items.items[kept++];
        *pixels = (Footprint){(int32_t)low.x,  (int32_t)low.y, (int32_t)high.x,
                              (int32_t)high.y, (float)near,    handle};
        if (needs_silhouette(pixels, MIN_CELL_BITS))
            silhouette_for_camera(stage, footprints, pixels, margin);
    }
    footprints->items.count = kept;
}

static void coarsen(Curtain *curtain, Footprints *footprints, int bits) {
    curtain->cell_bits += bits;
    for (Footprint *cells = footprints->items.items;
         cells < footprints->items.items + footprints->items.count; cells++)
        *cells = (Footprint){cells->left >> bits,   cells->top >> bits, cells->right >> bits,
                             cells->bottom >> bits, cells->near,        cells->handle,
                             cells->silhouette};
}

static void hang_for_camera(FrameScene *stage, Curtain *curtain, Footprints *footprints) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    list_bodies(stage, footprints);
    curtain->overhang = plan->mode == MODE_PHONG ? PHONG_OVERHANG : 0;
    project_for_camera(stage, curtain->overhang, footprints);
    if (stage->has_aperture) // its rays do not leave one point
        return;
    do {
        coarsen(curtain, footprints, curtain->cell_bits ? 1 : MIN_CELL_BITS);
        curtain->columns = power_of_two_from(((plan->width - 1) >> curtain->cell_bits) + 1);
        curtain->rows = power_of_two_from(((plan->height - 1) >> curtain->cell_bits) + 1);
    } while (!is_affordable(curtain, footprints));
    curtain_hang(curtain, footprints);
}

// Of the bodies' widths as the sun sees them, to within a factor of two; `whole` gets their extent.
static double typical_width(const FrameScene *stage, const Footprints *footprints, const Mat3 *axes,
                            Aabb3d *whole) {
    enum { OCTAVES = 80, MIN_OCTAVE = -40 };
    size_t counts[OCTAVES] = {0}, passed = 0;
    for (size_t i = 0; i < footprints->items.count; i++) {
        Aabb3d region =
            extent_of(stage, footprints->items.items[i].handle, axes, vec3_all(0)).region;
        *whole = aabb3d_union(*whole, region);
        int octave;
        frexp(scalar_clamp(scalar_min(region.max.x - region.min.x, region.max.y - region.min.y),
                           1e-11, 1e11),
              &octave);
        counts[octave - MIN_OCTAVE]++;
    }
    int octave = 0;
    while (2 * (passed += counts[octave]) < footprints->items.count)
        octave++;
    return ldexp(0.7, octave + MIN_OCTAVE);
}

// `corner` and `cell` are the curtain's, along the axes, m.
static void silhouette_for_sun(const FrameScene *stage, const Mat3 *axes, Vec3 corner, double cell,
                               Footprints *footprints, Footprint *cells) {
    Sweep sweep = sweep_of(stage, cells->handle);
    for (int k = 0; k < 16; k++) {
        Vec3 *point = &sweep.ends[k / 8].corners[k % 8];
        *point = vec3_scale(vec3_sub(mat3_apply_transposed(axes, *point), corner), 1 / cell);
    }
    Silhouette silhouette = silhouette_along(sweep.ends);
    for (int end = 0; end < 2; end++)
        silhouette_add(&silhouette, &sweep.ends[end],
                       (double)STAGE_ROUNDING * vec3_length(corner) / cell);
    give_silhouette(footprints, cells, silhouette);
}

static void hang_for_sun(const FrameScene *stage, const Lamp *sun, Curtain *curtain,
                         Footprints *footprints) {
    list_bodies(stage, footprints);
    size_t count = footprints->items.count;
    if (!count)
        return;
    Vec3 toward = vec3_from(sun->place), across = vec3_perpendicular(toward);
    Mat3 axes = {{across, vec3_cross(toward, across), vec3_negate(toward)}};
    Aabb3d whole = AABB3D_EMPTY;
    // Among few bodies, smaller cells cost little and spare more rays a test.
    double cell = typical_width(stage, footprints, &axes, &whole) / (count < 1024 ? 3 : 1);
    Vec3 span = vec3_sub(whole.max, whole.min);
    cell = scalar_max(cell, scalar_max(span.x, span.y) / MAX_SUN_CELLS);
    for (size_t i = 0; i < count; i++) {
        Footprint *cells = &footprints->items.items[i];
        Aabb3d region = extent_of(stage, cells->handle, &axes, vec3_all(0)).region;
        // The corner is a float, and a ray's place is measured from it.
        region = aabb3d_expand(region, (double)STAGE_ROUNDING * vec3_length(whole.min));
        Vec3 low = vec3_max(vec3_scale(vec3_sub(region.min, whole.min), 1 / cell), vec3_all(0));
        Vec3 high = vec3_min(vec3_scale(vec3_sub(region.max, whole.min), 1 / cell),
                             vec3_all(MAX_SUN_CELLS));
        *cells = (Footprint){(int32_t)low.x,  (int32_t)low.y,      (int32_t)high.x,
                             (int32_t)high.y, (float)region.min.z, cells->handle};
        if (needs_silhouette(cells, 0))
            silhouette_for_sun(stage, &axes, whole.min, cell, footprints, cells);
    }
    double side = scalar_max(sqrt(SUN_CELLS_A_BODY * (double)count), 128);
    for (;; cell *= 2, coarsen(curtain, footprints, 1)) {
        curtain->columns = power_of_two_from(scalar_min(span.x / cell + 1, side));
        curtain->rows = power_of_two_from(scalar_min(span.y / cell + 1, side));
        if (is_affordable(curtain, footprints))
            break;
    }
    curtain->across = float3_from(vec3_scale(axes.column[0], 1 / cell));
    curtain->down = float3_from(vec3_scale(axes.column[1], 1 / cell));
    for (int axis = 0; axis < 2; axis++) {
        curtain->corner[axis] = (float)(vec3_at(whole.min, axis) / cell);
        curtain->extent[axis] = (float)(vec3_at(span, axis) / cell);
    }
    curtain_hang(curtain, footprints);
}

// The first is the camera's, and the rest are the lamps'.
static void hang_one(void *context, size_t index) {
    FrameScene *stage = context;
    Footprints *footprints = &stage->footprints[index];
    stage->curtains[index].cell_bits = 0;
    if (index == 0) {
        hang_for_camera(stage, stage->curtains, footprints);
        return;
    }
    Lamp *lamp = &stage->lamps.items[index - 1];
    if (lamp->kind == LIGHT_SUN && (lamp->size == 0 || !stage->render_scene->plan.soft_shadows))
        hang_for_sun(stage, lamp, &stage->curtains[index], footprints);
    lamp->curtain = stage->curtains[index].is_hung ? &stage->curtains[index] : NULL;
}

void stage_project(FrameScene *stage, Pool *pool) {
    const RenderScene *render_scene = stage->render_scene;
    for (size_t i = 0; i < MAX_CURTAINS; i++)
        stage->curtains[i].is_hung = false;
    stage->has_thin_bodies = true;
    size_t pixels = (size_t)render_scene->plan.width * (size_t)render_scene->plan.height;
    if (pixels >= MIN_PIXELS_A_BODY * render_scene->model->bodies.count)
        pool_run(pool, stage->lamps.count < MAX_CURTAINS ? stage->lamps.count + 1 : MAX_CURTAINS,
                 hang_one, stage);
}

void stage_free_curtains(FrameScene *stage) {
    for (size_t i = 0; i < MAX_CURTAINS; i++) {
        curtain_free(&stage->curtains[i]);
        footprints_free(&stage->footprints[i]);
    }
}
