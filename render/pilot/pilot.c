// Decides whether a frame is indoors, and if so trains its path guide and radiance cache.
// Each sample's direction depends on the guide, so the guide learns from the scenery alone: under a
// still camera it is the same in every frame, and still surfaces keep their noise.
#include "render/pilot/pilot.h"

#include "render/pilot/scenery.h"

// With fewer samples in the image, the smallest pilot would cost more than they do.
enum { MIN_IMAGE_SAMPLES = 32768 };

// A frame is indoors if more than this share of the diffuse bounces meet scenery.
#define MIN_ENCLOSURE 0.5

// The cache's pilot paths, over the square root of the image's samples; and each guide round's, per
// sample. The limits bound the memory.
#define CACHE_PATHS 16.0
#define GUIDE_PATHS 0.0125
enum { MAX_CACHE_PATHS = 65536, MIN_GUIDE_PATHS = 2048, MAX_GUIDE_PATHS = 24576 };

// The guide is fitted to one ray for so many paths.
#define PATHS_PER_GUIDE_RAY 6.0

// The second round finds small sources more often, and so their edges.
enum { GUIDE_ROUNDS = 2 };

// A cell's size in mean free paths, times the square root of the path count. In a cubic room it
// leaves some fifty samples in each.
#define CELL_SCALE 15.0

// Beyond this many samples, ever longer rays go on without the cache, so that its bias fades.
#define FULLY_CACHED_SAMPLES 64.0

DECLARE_KERNEL(PilotWaveKernel, pilot_trace_wave);
DECLARE_KERNEL(GuideFitKernel, guide_fit);

typedef struct {
    Pilot *pilot;
    Cpu cpu;
    FrameScene scene;
    RenderScene render_scene;
    int depth;        // the frame's
    double free_path; // the median length of a diffuse bounce, m
} PilotJob;

static void wave_task(void *context, size_t wave) {
    const PilotJob *job = context;
    pilot_trace_wave[job->cpu.isa](&job->scene, &job->pilot->cache, wave,
                                   &job->pilot->waves.items[wave]);
}

// Returns those of the Pilot's waves that it filled.
static PilotWaves trace_paths(PilotJob *job, size_t paths) {
    size_t count = paths / PILOT_WAVE_PATHS;
    ARRAY_EXTEND(job->pilot->waves, count);
    job->render_scene.settings.seed += 0x9e3779b9U;
    pool_run(job->cpu.pool, count, wave_task, job);
    return (PilotWaves){job->pilot->waves.items, count};
}

// Sets the free path, in steps of about half an octave, so that a moving camera seldom changes it.
static bool is_indoors(PilotJob *job) {
    enum { SHIFT = 22, BINS = 1 << (31 - SHIFT) };
    radiance_cache_set_grid(&job->pilot->cache, job->scene.origin, 1, 0);
    const PilotVertices *wave = trace_paths(job, PILOT_WAVE_PATHS).items;
    int counts[BINS] = {0}, bounces = 0, hits = 0;
    for (const PilotVertex *vertex = wave->items; vertex < wave->items + wave->count; vertex++) {
        bounces += vertex->is_diffuse;
        if (!vertex->is_diffuse || vertex->next == NO_NEXT)
            continue;
        uint32_t bits;
        memcpy(&bits, &vertex->length, sizeof bits);
        counts[bits >> SHIFT & (BINS - 1)]++;
        hits++;
    }
    uint32_t bin = 0;
    for (int shorter = counts[0]; 2 * shorter < hits; shorter += counts[bin])
        bin++;
    uint32_t bits = (2 * bin + 1) << (SHIFT - 1);
    float median;
    memcpy(&median, &bits, sizeof median);
    job->free_path = (double)median;
    return hits > MIN_ENCLOSURE * bounces && bin > 0;
}

// `coarseness` scales the cells, and `reach` is the shortest ray that uses them, in cells.
static PilotWaves fill_cache(PilotJob *job, double wanted, double coarseness, double reach,
                             int depth) {
    size_t paths = PILOT_WAVE_PATHS * (size_t)ceil(wanted / PILOT_WAVE_PATHS);
    double cell_size = coarseness * CELL_SCALE * job->free_path / sqrt((double)paths);
    radiance_cache_set_grid(&job->pilot->cache, job->scene.origin, cell_size, reach * cell_size);
    PilotWaves waves = trace_paths(job, paths);
    radiance_cache_build(&job->pilot->cache, &waves, paths, depth);
    return waves;
}

// A coarse cache tells how bright each ray is, and how bright its surroundings. It has one more
// bounce, since the guide serves the first vertex.
static void train_guide(PilotJob *job, double paths) {
    Pilot *pilot = job->pilot;
    pilot->guide.count = 0;
    for (int round = 0; round < GUIDE_ROUNDS && (round == 0 || pilot->guide.count); round++) {
        PilotWaves waves = fill_cache(job, paths, 2, 0, job->depth + 1);
        GuideRays rays;
        guide_rays_select(&rays, &waves, &pilot->cache, paths / PATHS_PER_GUIDE_RAY);
        guide_fit[job->cpu.isa](&pilot->guide, &rays);
        job->scene.guide = pilot->guide.count ? &pilot->guide : NULL;
    }
}

void pilot_train(Pilot *pilot, Cpu cpu, FrameScene *scene) {
    const ResolvedSettings *settings = &scene->render_scene->settings;
    double samples = (double)settings->width * settings->height * settings->samples;
    if (samples < MIN_IMAGE_SAMPLES || settings->depth == 0)
        return;
    size_t scenery = scenery_count(scene);
    if (scenery == scene->opaque.planes.count && scenery < 2)
        return;
    PilotJob job = {pilot, cpu, *scene, *scene->render_scene, settings->depth};
    job.scene.render_scene = &job.render_scene;
    job.render_scene.settings.depth = PILOT_DEPTH;
    if (scenery < scene->render_scene->model->bodies.count) {
        scenery_build(&pilot->scenery[0], &scene->opaque, scene, cpu.pool);
        scenery_build(&pilot->scenery[1], &scene->glass, scene, cpu.pool);
        job.scene.opaque = pilot->scenery[0];
        job.scene.glass = pilot->scenery[1];
    }
    if (!is_indoors(&job))
        return;
    train_guide(&job, scalar_clamp(GUIDE_PATHS * samples, MIN_GUIDE_PATHS, MAX_GUIDE_PATHS));
    scene->guide = job.scene.guide;
    if (!settings->denoise)
        return;
    job.scene.opaque = scene->opaque;
    job.scene.glass = scene->glass;
    fill_cache(&job, scalar_min(CACHE_PATHS * sqrt(samples), MAX_CACHE_PATHS), 1,
               sqrt(scalar_max(settings->samples / FULLY_CACHED_SAMPLES, 1)), settings->depth);
    scene->cache = &pilot->cache;
}

void pilot_free(Pilot *pilot) {
    if (!pilot)
        return;
    radiance_cache_free(&pilot->cache);
    ARRAYS_FREE(pilot->waves);
    for (size_t i = 0; i < COUNT_OF(pilot->scenery); i++)
        accel_free(&pilot->scenery[i]);
    free(pilot);
}
