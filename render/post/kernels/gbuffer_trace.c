// Traces the G-buffer: one unshaded primary ray per sample.
#include "render/post/gbuffer.h"

#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/trace_grid.h"

GBufferKernel KERNEL_VARIANT(gbuffer_trace);

KERNEL_INLINE Real sample_centre(Ints sample, int supersampling, int pixels) {
    float last = (float)(pixels * supersampling - 1);
    return (real_clamp(real_from_ints(sample), 0, last) + 0.5f) / (float)supersampling;
}

static void gbuffer_packet(const FrameScene *scene, SampleRect rect, int column, int row,
                           GBufferSample *gbuffer) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    Ints columns = packet_columns(column), rows = packet_rows(row);
    Real film_x = sample_centre(columns + rect.left, rect.supersampling, settings->width);
    Real film_y = sample_centre(rows + rect.top, rect.supersampling, settings->height);
    Ints x = ints_from_real(film_x), y = ints_from_real(film_y);
    CameraSample camera_sample = {.pixel = {film_x - real_from_ints(x), film_y - real_from_ints(y)},
                                  .time = {real_splat(0.5f)}};
    Rays rays = camera_rays(scene, x, y, &camera_sample);
    HitLanes hits = trace_primary(scene, &rays, x, y);
    Mask found = hits_found(&hits);
    Real cosine = real3_dot(rays.direction, camera_at_time(scene, rays.time).forward);
    Real depth = real_select(real_less(hits.distance, real_splat(REAL_FAR)), hits.distance * cosine,
                             real_splat(REAL_FAR));
    Real3 point = real3_splat(0), normal = point;
    Real size = real_splat(0);
    if (mask_any(found)) {
        SurfaceInteraction si;
        Real distance = real_where(found, hits.distance), pixel = pixel_footprint(scene, distance);
        compute_interaction(scene, &rays, distance, hits.body, found, pixel, &si);
        point = si.point;
        normal = si.normal;
        Mask plain =
            ints_less((Ints)si.shading.id, ints_splat((int32_t)scene->render_scene->extras.first));
        size = real_select(plain, real3_max_component(si.instance.half),
                           si.instance.half.x); // or a link's radius
        size = real_where(mask_and_not(found, si.shading.is_plane), size / pixel);
    }
    for (int lane = 0; lane < LANES; lane++)
        if (columns[lane] < rect.width && rows[lane] < rect.height)
            gbuffer[rows[lane] * rect.width + columns[lane]] =
                (GBufferSample){hits.body[lane],
                                depth[lane],
                                {point.x[lane], point.y[lane], point.z[lane]},
                                {normal.x[lane], normal.y[lane], normal.z[lane]},
                                size[lane]};
}

void KERNEL_VARIANT(gbuffer_trace)(const FrameScene *scene, SampleRect rect,
                                   GBufferSample *gbuffer) {
    for (int row = 0; row < rect.height; row += PACKET_HEIGHT)
        for (int column = 0; column < rect.width; column += PACKET_WIDTH)
            gbuffer_packet(scene, rect, column, row, gbuffer);
}
