// Traces the G-buffer: one unshaded primary ray per sample.
#include "render/post/gbuffer.h"

#include "render/scene/kernels/camera.h"
#include "render/trace/kernels/layers.h"

GBufferKernel KERNEL_VARIANT(gbuffer_trace);

KERNEL_INLINE Real sample_centre(Ints sample, int supersampling, int pixels) {
    float last = (float)(pixels * supersampling - 1);
    return (real_clamp(real_from_ints(sample), 0, last) + 0.5f) * (1 / (float)supersampling);
}

KERNEL_INLINE void store_packet(const GBuffer *gbuffer, void *array, int index, Real values) {
    UNROLLED for (int row = 0; row < PACKET_HEIGHT; row++)
        memcpy((float *)array + index + row * gbuffer->pitch, (float *)&values + row * PACKET_WIDTH,
               PACKET_WIDTH * sizeof(float));
}

KERNEL_INLINE void store_vectors(const GBuffer *gbuffer, float *const arrays[3], int index,
                                 Real3 values) {
    store_packet(gbuffer, arrays[0], index, values.x);
    store_packet(gbuffer, arrays[1], index, values.y);
    store_packet(gbuffer, arrays[2], index, values.z);
}

KERNEL_INLINE void store_surfaces(const FrameScene *scene, const GBuffer *gbuffer, int index,
                                  const Rays *rays, const HitLanes *hits) {
    Mask found = hits_found(hits);
    Real size = real_splat(0);
    Ints object = hits->body;
    if (mask_any(found)) {
        SurfaceInteraction si;
        Real distance = real_where(found, hits->distance), pixel = pixel_footprint(scene, distance);
        compute_surface(scene, rays, distance, hits->body, found, mask_none(), pixel, &si);
        store_vectors(gbuffer, gbuffer->point, index, si.point);
        store_vectors(gbuffer, gbuffer->normal, index, si.normal);
        Ints id = (Ints)si.shading.id;
        Mask is_link = mask_and_not(
            found, ints_less(id, ints_splat((int32_t)scene->render_scene->extras.first)));
        size = real_select(is_link, si.instance.half.x, real3_max_component(si.instance.half));
        size = real_where(mask_and_not(found, si.shading.is_plane), size / pixel);
        object = ints_select(is_link, NO_BODY - 1 - id, object);
        object = ints_select(si.on_bond, ints_splat(INT32_MIN), object);
    }
    store_packet(gbuffer, gbuffer->size, index, size);
    store_packet(gbuffer, gbuffer->object, index, (Real)object);
}

// Moves the hits to the nearest layers that the format takes, and returns their visibility.
KERNEL_FUNCTION Real hit_layers(const FrameScene *scene, GBufferFormat format, const Rays *rays,
                                const Ints pixels[2], HitLanes *hits) {
    Layers layers;
    Mask open =
        format.min_opacity > 0 ? mask_all() : hits_found(hits) & mask_if(format.has_surfaces);
    gather_layers(scene, format.skips_crowds ? LIT_LAYERS : ALL_LAYERS, rays, pixels,
                  hits->distance, open, &layers);
    Real transmittance = real_splat(1), visibility = real_splat(0);
    for (const Layer *layer = layers.items; layer < layers.items + layers.count; layer++) {
        Real weight = layer_weight(layer, &transmittance);
        Mask taken = open & mask_if(format.min_opacity > 0) &
                     real_less_equal(real_splat(format.min_opacity), layer->opacity);
        hits->distance = real_select(taken, layer->distance, hits->distance);
        hits->body = ints_select(taken, layer->body, hits->body);
        visibility = real_select(taken, weight, visibility);
        open = mask_and_not(open, taken);
    }
    return real_select(open & hits_found(hits), transmittance, visibility);
}

// A quarter of a sample either way. Parity counts from the image's centre.
KERNEL_INLINE Real rotation_shift(Ints other_sample, int supersampling, int pixels) {
    Ints parity = (other_sample - supersampling * pixels / 2) & 1;
    return (real_from_ints(parity) - 0.5f) * (0.5f / (float)supersampling);
}

static void trace_packet(const FrameScene *scene, const GBuffer *gbuffer, int left, int top) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    int supersampling = gbuffer->format.supersampling, index = gbuffer_index(gbuffer, left, top);
    Real film_x = sample_centre(packet_columns(left), supersampling, settings->width);
    Real film_y = sample_centre(packet_rows(top), supersampling, settings->height);
    if (gbuffer->format.is_rotated) {
        film_x += rotation_shift(packet_rows(top), supersampling, settings->height);
        film_y -= rotation_shift(packet_columns(left), supersampling, settings->width);
    }
    Ints x = ints_from_real(film_x), y = ints_from_real(film_y);
    CameraSample camera_sample = {.pixel = {film_x - real_from_ints(x), film_y - real_from_ints(y)},
                                  .time = {real_splat(0.5f)}};
    Rays rays = camera_rays(scene, x, y, &camera_sample);
    HitLanes hits = trace_primary(scene, &rays, x, y);
    if (scene->blended) {
        Real visibility = hit_layers(scene, gbuffer->format, &rays, (Ints[]){x, y}, &hits);
        if (gbuffer->format.has_surfaces)
            store_packet(gbuffer, gbuffer->visibility, index, visibility);
    }
    Real cosine = real3_dot(rays.direction, camera_at_time(scene, rays.time).forward);
    Real depth = real_select(real_less(hits.distance, real_splat(REAL_FAR)), hits.distance * cosine,
                             real_splat(REAL_FAR));
    for (size_t i = 0; gbuffer->format.skips_planes && i < scene->opaque.planes.count; i++) {
        Ints plane = ints_splat(scene->transforms.items[scene->opaque.planes.items[i] / 2].body);
        hits.body = ints_select(ints_equal(hits.body, plane), ints_splat(NO_BODY), hits.body);
    }
    store_packet(gbuffer, gbuffer->body, index, (Real)hits.body);
    store_packet(gbuffer, gbuffer->depth, index, depth);
    if (gbuffer->format.has_surfaces)
        store_surfaces(scene, gbuffer, index, &rays, &hits);
}

KERNEL_INLINE void store_misses(const GBuffer *gbuffer, int index) {
    store_packet(gbuffer, gbuffer->body, index, (Real)ints_splat(NO_BODY));
    store_packet(gbuffer, gbuffer->depth, index, real_splat(REAL_FAR));
    if (!gbuffer->format.has_surfaces)
        return;
    store_packet(gbuffer, gbuffer->size, index, real_splat(0));
    store_packet(gbuffer, gbuffer->visibility, index, real_splat(0));
    store_packet(gbuffer, gbuffer->object, index, (Real)ints_splat(NO_BODY));
}

// The cell of the camera's grid, along one axis. Supersampling is by a power of two.
KERNEL_INLINE int cell_of(const ScreenGrid *grid, int sample, int supersampling, int pixels) {
    int pixel = sample < 0 ? 0 : sample >> __builtin_ctz((unsigned)supersampling);
    return (pixel < pixels ? pixel : pixels - 1) >> grid->cell_bits;
}

// Whether the camera's grid shows that those samples can hit nothing but planes.
KERNEL_INLINE bool sees_only_planes(const FrameScene *scene, int supersampling, SampleRect rect) {
    const ScreenGrid *grid = scene->grids;
    if (!grid->is_built)
        return false;
    int width = scene->render_scene->settings.width, height = scene->render_scene->settings.height;
    int left = cell_of(grid, rect.left, supersampling, width),
        right = cell_of(grid, rect.left + rect.width - 1, supersampling, width),
        bottom = cell_of(grid, rect.top + rect.height - 1, supersampling, height);
    for (int row = cell_of(grid, rect.top, supersampling, height); row <= bottom; row++) {
        const uint32_t *starts = grid->starts.items + row * grid->columns;
        if (starts[left] != starts[right + 1])
            return false;
    }
    return true;
}

// Whether the format makes all those samples misses.
KERNEL_INLINE bool all_miss(const FrameScene *scene, GBufferFormat format, SampleRect rect) {
    for (Blending blending = 0; format.min_opacity > 0 && blending < BLENDED_SETS; blending++)
        if (blended_set(scene, blending) &&
            !sees_only_planes(blended_set(scene, blending), format.supersampling, rect))
            return false;
    return format.skips_planes && sees_only_planes(scene, format.supersampling, rect);
}

void KERNEL_VARIANT(gbuffer_trace)(const FrameScene *scene, GBuffer *gbuffer) {
    SampleRect rect = gbuffer->samples;
    GBufferFormat format = gbuffer->format;
    gbuffer->is_empty = all_miss(scene, format, rect);
    for (int y = rect.top; !gbuffer->is_empty && y < rect.top + rect.height; y += PACKET_HEIGHT) {
        for (int x = rect.left; x < rect.left + rect.width; x += PACKET_WIDTH) {
            if (all_miss(scene, format, (SampleRect){x, y, PACKET_WIDTH, PACKET_HEIGHT}))
                store_misses(gbuffer, gbuffer_index(gbuffer, x, y));
            else
                trace_packet(scene, gbuffer, x, y);
        }
    }
}
