// Moves the film's path guide into a frame's coordinates, and fills the frame's radiance cache.
#include "render/pilot/pilot.h"

#include "core/base/pool_cancel.h"

// Pilot paths, over the square root of the image's samples. The limit bounds their memory.
#define CACHE_PATHS 56.0
enum { MAX_CACHE_PATHS = 65536 };

// Beyond this many samples, ever longer rays go on without the cache, so that its bias fades.
#define FULLY_CACHED_SAMPLES 64.0

static double cache_paths(const ResolvedSettings *settings) {
    return scalar_min(CACHE_PATHS * sqrt(image_samples(settings)), MAX_CACHE_PATHS);
}

size_t pilot_bytes_per_frame(const RenderScene *render_scene) {
    enum { VERTICES_PER_PATH = 8 };
    return render_scene->interior && render_scene->settings.denoise
               ? (size_t)cache_paths(&render_scene->settings) * VERTICES_PER_PATH *
                     sizeof(PilotVertex)
               : 0;
}

static void fill_cache(Pilot *pilot, Cpu cpu, const FrameScene *scene) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    const Interior *interior = scene->render_scene->interior;
    double paths = cache_paths(settings);
    double cell_size = pilot_cell_size(interior->free_path, paths);
    radiance_cache_set_grid(&pilot->cache, scene->origin, cell_size,
                            cell_size *
                                sqrt(scalar_max(settings->samples / FULLY_CACHED_SAMPLES, 1)));
    pilot_paths_trace(&pilot->waves, cpu, (PilotPass){scene, interior->views, 0, paths},
                      &pilot->cache);
    if (!pool_is_cancelled(cpu.pool))
        radiance_cache_build(&pilot->cache, &pilot->waves, settings->depth);
}

void pilot_train(Pilot *pilot, Cpu cpu, FrameScene *scene) {
    const Interior *interior = scene->render_scene->interior;
    Vec3 shift = vec3_sub(interior->views->position, scene->origin);
    pilot->guide = interior->guide;
    for (GuideQuad *quad = pilot->guide.quads; quad < pilot->guide.quads + pilot->guide.count;
         quad++)
        quad->centre = float3_from(vec3_add(vec3_from(quad->centre), shift));
    scene->guide = pilot->guide.count ? &pilot->guide : NULL;
    if (!scene->render_scene->settings.denoise)
        return;
    fill_cache(pilot, cpu, scene);
    scene->cache = &pilot->cache;
}

void pilot_free(Pilot *pilot) {
    if (!pilot)
        return;
    radiance_cache_free(&pilot->cache);
    ARRAYS_FREE(pilot->waves);
    free(pilot);
}
