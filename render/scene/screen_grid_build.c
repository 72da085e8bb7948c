// Rasterizes instances' motion bounds into the camera's item buffer and the suns' light buffers.
#include "render/scene/screen_grid_build.h"

#include "render/scene/motion_bounds.h"

enum {
    MIN_RAYS_PER_BODY = 4,    // with fewer, building a grid costs more than it saves
    MAX_BODIES_PER_PIXEL = 8, // with more, most cells overflow
    MIN_CELL_BITS = 3,
    // Path mode's packets lie within cells of this size, which pay where bodies are this dense.
    FINE_CELL_BITS = 2,
    FINE_PIXELS_PER_BODY = 16,
    MIN_SILHOUETTE_CELLS = 12,
    // Phong mode's packets start on any pixel, and so extend this far out of their first pixel's
    // cell.
    PHONG_OVERLAP = 3,
    MAX_SUN_CELLS = 1 << 20, // per side, before the grid wraps
    SUN_CELLS_PER_BODY = 4,
};

// A body thinner than this many pixels could fall between their centres.
#define THIN_PIXELS 1.5

// Appends the handles of an Accel's instances, except for its planes.
static void list_accel(const Accel *accel, uint32_t flags, CellRects *cell_rects) {
    static const uint32_t shape_flags[ACCEL_BVHS] = {
        [ACCEL_BOXES] = GRID_ITEM_BOX, [ACCEL_GENERIC] = GRID_ITEM_BOX | GRID_ITEM_GENERIC};
    for (size_t k = 0; k < COUNT_OF(accel->bvhs); k++) {
        const Bvh *bvh = &accel->bvhs[k].binary;
        for (size_t i = 0; i < bvh->items.count; i++)
            ARRAY_PUSH(cell_rects->items,
                       (CellRect){.handle = bvh->items.items[i].id | flags | shape_flags[k]});
    }
}

static void list_bodies(const FrameScene *frame_scene, CellRects *cell_rects) {
    cell_rects->items.count = cell_rects->silhouettes.count = 0;
    list_accel(&frame_scene->opaque, 0, cell_rects);
    list_accel(&frame_scene->glass, GRID_ITEM_GLASS, cell_rects);
}

// The list is in the BVHs' order, which is scattered among the transforms.
static uint32_t handle_at(const FrameScene *frame_scene, const CellRects *cell_rects,
                          size_t index) {
    enum { PREFETCH_DISTANCE = 16 };
    const CellRect *rect = &cell_rects->items.items[index];
    if (index + PREFETCH_DISTANCE < cell_rects->items.count)
        prefetch(&frame_scene->transforms
                      .items[(rect[PREFETCH_DISTANCE].handle & GRID_ITEM_HANDLE) / 2]);
    return rect->handle;
}

static bool needs_silhouette(const CellRect *cells, int bits) {
    return cells->handle & GRID_ITEM_BOX && (double)(((cells->right - cells->left) >> bits) + 1) *
                                                    (((cells->bottom - cells->top) >> bits) + 1) >=
                                                MIN_SILHOUETTE_CELLS;
}

static void attach_silhouette(CellRects *cell_rects, CellRect *cells, Silhouette silhouette) {
    ARRAY_PUSH(cell_rects->silhouettes, silhouette);
    cells->silhouette = (uint32_t)cell_rects->silhouettes.count;
}

static int32_t next_power_of_two(double minimum) {
    int32_t power = 1;
    while (power < minimum)
        power *= 2;
    return power;
}

static bool fits_budget(const ScreenGrid *grid, const CellRects *cell_rects) {
    return screen_grid_max_items(grid, cell_rects) <= 12 * cell_rects->items.count + (1 << 16);
}

static Mat3 axes_of(const CameraData *camera) {
    return (Mat3){{vec3_normalize(vec3_from(camera->right)),
                   vec3_normalize(vec3_from(camera->down)), vec3_from(camera->forward)}};
}

// x and y in pixels from the image's centre, and min.z the nearest distance. Empty if it is behind
// the camera.
static Aabb3d project_bounds(const FrameScene *frame_scene, const CameraData *camera, Aabb3d box) {
    if (box.max.z <= 0)
        return AABB3D_EMPTY;
    Vec3 scale = vec3_splat(1 / (double)camera->pixel_size), far_scale = scale;
    double near = box.min.z;
    if (!frame_scene->orthographic) {
        scale = vec3_scale(scale, 1 / scalar_max(box.min.z, 1e-30));
        far_scale = vec3_scale(far_scale, 1 / box.max.z);
        near = vec3_length(vec3_max(vec3_max(box.min, vec3_negate(box.max)), vec3_splat(0)));
    }
    Aabb3d projected = {vec3_min(vec3_mul(box.min, scale), vec3_mul(box.min, far_scale)),
                        vec3_max(vec3_mul(box.max, scale), vec3_mul(box.max, far_scale))};
    projected.min.z = near;
    return projected;
}

// The radius of the circle of confusion, at its largest over the box's depths, in pixels.
static double defocus_radius(const FrameScene *frame_scene, const CameraData *camera, Aabb3d box) {
    if (!frame_scene->has_aperture || box.max.z <= 0)
        return 0;
    double near = scalar_max(box.min.z, 1e-30), focus = camera->focus;
    return 1.01 * camera->lens_radius *
           (frame_scene->orthographic
                ? scalar_max(fabs(1 - near / focus), fabs(1 - box.max.z / focus))
                : scalar_max(fabs(1 / near - 1 / focus), fabs(1 / box.max.z - 1 / focus)));
}

// A box that extends behind the camera gets none.
static void silhouette_for_camera(const FrameScene *frame_scene, CellRects *cell_rects,
                                  const Mat3 *camera_axes, CellRect *pixels, double margin) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    SweptBox swept = swept_box_of(frame_scene, pixels->handle);
    Silhouette silhouette;
    for (int k = 0; k < 2 * frame_scene->camera_count; k++) {
        const CameraData *camera = &frame_scene->cameras.items[k / 2];
        BoxCorners box = swept.ends[k % 2];
        for (Vec3 *corner = box.corners; corner < box.corners + 8; corner++) {
            Vec3 projected = mat3_apply_transposed(&camera_axes[k / 2],
                                                   vec3_sub(*corner, vec3_from(camera->position)));
            if (!frame_scene->orthographic &&
                projected.z <= 1e-3 * (fabs(projected.x) + fabs(projected.y)))
                return;
            *corner = vec3_add_scaled(
                (Vec3){settings->width / 2.0, settings->height / 2.0, 0}, projected,
                1 / (camera->pixel_size * (frame_scene->orthographic ? 1 : projected.z)));
        }
        if (k == 0)
            silhouette = silhouette_along(&box);
        silhouette_add(&silhouette, &box, margin);
    }
    attach_silhouette(cell_rects, pixels, silhouette);
}

// Leaves the rectangles in pixels, and culls those outside the image.
static void project_for_camera(FrameScene *frame_scene, int overlap, CellRects *cell_rects) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    // Between two time samples, the camera deviates a little from both.
    double min_margin = frame_scene->camera_count > 1 ? 2 : 0.1;
    Vec3 middle = {settings->width / 2.0, settings->height / 2.0, 0},
         last = {settings->width - 1, settings->height - 1, 0};
    Mat3 *axes = memory_new((size_t)frame_scene->camera_count, sizeof *axes);
    for (int k = 0; k < frame_scene->camera_count; k++)
        axes[k] = axes_of(&frame_scene->cameras.items[k]);
    size_t kept = 0;
    frame_scene->has_thin_bodies = false;
    for (size_t i = 0; i < cell_rects->items.count; i++) {
        uint32_t handle = handle_at(frame_scene, cell_rects, i);
        Aabb3d projected = AABB3D_EMPTY;
        double thickness = 0, margin = min_margin, lens = 0;
        for (int k = 0; k < frame_scene->camera_count; k++) {
            const CameraData *camera = &frame_scene->cameras.items[k];
            MotionBounds bounds =
                motion_bounds_of(frame_scene, handle, &axes[k], vec3_from(camera->position));
            projected = aabb3d_union(projected, project_bounds(frame_scene, camera, bounds.box));
            thickness = bounds.thickness / camera->pixel_size;
            margin =
                scalar_max(margin, min_margin + defocus_radius(frame_scene, camera, bounds.box));
            lens = scalar_max(lens, (double)camera->lens_radius * camera->pixel_size);
        }
        Vec3 low = vec3_sub(vec3_add(projected.min, middle), vec3_splat(margin)),
             high = vec3_add(vec3_add(projected.max, middle), vec3_splat(margin));
        if (low.x > settings->width || low.y > settings->height || high.x < 0 || high.y < 0)
            continue;
        frame_scene->has_thin_bodies |=
            thickness < THIN_PIXELS * (frame_scene->orthographic ? 1 : projected.min.z);
        low = vec3_min(vec3_max(vec3_sub(low, vec3_splat(overlap)), vec3_splat(0)), last);
        high = vec3_min(high, last);
        double near = projected.min.z -
                      fabs(projected.min.z) * (frame_scene->camera_count > 1 ? 0.02 : 1e-6) - lens;
        CellRect *pixels = &cell_rects->items.items[kept++];
        *pixels = (CellRect){(int32_t)low.x,  (int32_t)low.y, (int32_t)high.x,
                             (int32_t)high.y, (float)near,    handle};
        if (needs_silhouette(pixels, MIN_CELL_BITS))
            silhouette_for_camera(frame_scene, cell_rects, axes, pixels, margin);
    }
    cell_rects->items.count = kept;
    free(axes);
}

static void coarsen(ScreenGrid *grid, CellRects *cell_rects, int bits) {
    grid->cell_bits += bits;
    for (CellRect *cells = cell_rects->items.items;
         cells < cell_rects->items.items + cell_rects->items.count; cells++)
        *cells = (CellRect){cells->left >> bits,   cells->top >> bits, cells->right >> bits,
                            cells->bottom >> bits, cells->near,        cells->handle,
                            cells->silhouette};
}

static void build_camera_grid(FrameScene *frame_scene, ScreenGrid *grid, CellRects *cell_rects) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    list_bodies(frame_scene, cell_rects);
    grid->overlap = settings->mode == MODE_PHONG ? PHONG_OVERLAP : 0;
    project_for_camera(frame_scene, grid->overlap, cell_rects);

    bool is_fine =
        settings->mode == MODE_PATH && cell_rects->items.count * FINE_PIXELS_PER_BODY >
                                           (size_t)settings->width * (size_t)settings->height;
    do {
        coarsen(grid, cell_rects, grid->cell_bits ? 1 : is_fine ? FINE_CELL_BITS : MIN_CELL_BITS);
        grid->columns = next_power_of_two(((settings->width - 1) >> grid->cell_bits) + 1);
        grid->rows = next_power_of_two(((settings->height - 1) >> grid->cell_bits) + 1);
    } while (!fits_budget(grid, cell_rects));
    screen_grid_build(grid, cell_rects);
}

// Of the bodies' widths as seen from the sun, to within a factor of two. `scene_box` gets their
// bounds.
static double median_width(const FrameScene *frame_scene, const CellRects *cell_rects,
                           const Mat3 *axes, Aabb3d *scene_box) {
    enum { OCTAVES = 80, MIN_OCTAVE = -40 };
    size_t counts[OCTAVES] = {0}, cumulative = 0;
    for (size_t i = 0; i < cell_rects->items.count; i++) {
        Aabb3d box = motion_bounds_of(frame_scene, handle_at(frame_scene, cell_rects, i), axes,
                                      vec3_splat(0))
                         .box;
        *scene_box = aabb3d_union(*scene_box, box);
        int octave;
        frexp(scalar_clamp(scalar_min(box.max.x - box.min.x, box.max.y - box.min.y), 1e-11, 1e11),
              &octave);
        counts[octave - MIN_OCTAVE]++;
    }
    int octave = 0;
    while (2 * (cumulative += counts[octave]) < cell_rects->items.count)
        octave++;
    return ldexp(0.7, octave + MIN_OCTAVE);
}

// `corner` and `cell` are the grid's, along the axes, m.
static void silhouette_for_sun(const FrameScene *frame_scene, const Mat3 *axes, Vec3 corner,
                               double cell, CellRects *cell_rects, CellRect *cells) {
    SweptBox swept = swept_box_of(frame_scene, cells->handle);
    for (int k = 0; k < 16; k++) {
        Vec3 *point = &swept.ends[k / 8].corners[k % 8];
        *point = vec3_scale(vec3_sub(mat3_apply_transposed(axes, *point), corner), 1 / cell);
    }
    Silhouette silhouette = silhouette_along(swept.ends);
    for (int end = 0; end < 2; end++)
        silhouette_add(&silhouette, &swept.ends[end],
                       (double)RAY_EPSILON * vec3_length(corner) / cell);
    attach_silhouette(cell_rects, cells, silhouette);
}

static void build_sun_grid(const FrameScene *frame_scene, const RenderLight *sun, ScreenGrid *grid,
                           CellRects *cell_rects) {
    list_bodies(frame_scene, cell_rects);
    size_t count = cell_rects->items.count;
    if (!count)
        return;
    Vec3 to_sun = vec3_from(sun->position), across = vec3_perpendicular(to_sun);
    Mat3 axes = {{across, vec3_cross(to_sun, across), vec3_negate(to_sun)}};
    Aabb3d scene_box = AABB3D_EMPTY;
    // With few bodies, smaller cells cost little and cull more tests.
    double cell = median_width(frame_scene, cell_rects, &axes, &scene_box) / (count < 1024 ? 3 : 1);
    Vec3 span = vec3_sub(scene_box.max, scene_box.min);
    cell = scalar_max(cell, scalar_max(span.x, span.y) / MAX_SUN_CELLS);
    for (size_t i = 0; i < count; i++) {
        CellRect *cells = &cell_rects->items.items[i];
        Aabb3d box = motion_bounds_of(frame_scene, handle_at(frame_scene, cell_rects, i), &axes,
                                      vec3_splat(0))
                         .box;
        // The corner is a float, and a ray's position is measured from it.
        box = aabb3d_expand(box, (double)RAY_EPSILON * vec3_length(scene_box.min));
        Vec3 low = vec3_max(vec3_scale(vec3_sub(box.min, scene_box.min), 1 / cell), vec3_splat(0));
        Vec3 high = vec3_min(vec3_scale(vec3_sub(box.max, scene_box.min), 1 / cell),
                             vec3_splat(MAX_SUN_CELLS));
        *cells = (CellRect){(int32_t)low.x,  (int32_t)low.y,   (int32_t)high.x,
                            (int32_t)high.y, (float)box.min.z, cells->handle};
        if (needs_silhouette(cells, 0))
            silhouette_for_sun(frame_scene, &axes, scene_box.min, cell, cell_rects, cells);
    }
    double side = scalar_max(sqrt(SUN_CELLS_PER_BODY * (double)count), 128);
    for (;; cell *= 2, coarsen(grid, cell_rects, 1)) {
        grid->columns = next_power_of_two(scalar_min(span.x / cell + 1, side));
        grid->rows = next_power_of_two(scalar_min(span.y / cell + 1, side));
        if (fits_budget(grid, cell_rects))
            break;
    }
    grid->across = float3_from(vec3_scale(axes.column[0], 1 / cell));
    grid->down = float3_from(vec3_scale(axes.column[1], 1 / cell));
    for (int axis = 0; axis < 2; axis++) {
        grid->corner[axis] = (float)(vec3_at(scene_box.min, axis) / cell);
        grid->extent[axis] = (float)(vec3_at(span, axis) / cell);
    }
    screen_grid_build(grid, cell_rects);
}

// Index 0 is the camera's, and the rest are the lights'.
static void build_grid_task(void *context, size_t index) {
    FrameScene *frame_scene = context;
    CellRects *cell_rects = &frame_scene->cell_rects[index];
    frame_scene->grids[index].cell_bits = 0;
    if (index == 0) {
        build_camera_grid(frame_scene, frame_scene->grids, cell_rects);
        return;
    }
    RenderLight *light = &frame_scene->lights.items[index - 1];
    if (light->kind == LIGHT_SUN &&
        (light->size == 0 || !frame_scene->render_scene->settings.soft_shadows))
        build_sun_grid(frame_scene, light, &frame_scene->grids[index], cell_rects);
    light->grid = frame_scene->grids[index].is_built ? &frame_scene->grids[index] : NULL;
}

void screen_grids_build(FrameScene *frame_scene, Pool *pool) {
    const RenderScene *render_scene = frame_scene->render_scene;
    for (size_t i = 0; i < MAX_SCREEN_GRIDS; i++)
        frame_scene->grids[i].is_built = false;
    frame_scene->has_thin_bodies = true;
    const ResolvedSettings *settings = &render_scene->settings;
    size_t pixels = (size_t)settings->width * (size_t)settings->height,
           bodies = render_scene->model->bodies.count;
    size_t rays = pixels * (size_t)(settings->mode == MODE_PATH ? settings->samples : 1);
    if (rays >= MIN_RAYS_PER_BODY * bodies && bodies <= MAX_BODIES_PER_PIXEL * pixels)
        pool_run(pool,
                 frame_scene->lights.count < MAX_SCREEN_GRIDS ? frame_scene->lights.count + 1
                                                              : MAX_SCREEN_GRIDS,
                 build_grid_task, frame_scene);
}

void screen_grids_free(FrameScene *frame_scene) {
    for (size_t i = 0; i < MAX_SCREEN_GRIDS; i++) {
        screen_grid_free(&frame_scene->grids[i]);
        cell_rects_free(&frame_scene->cell_rects[i]);
    }
}
