// Decides whether a film is set indoors, and if so trains its path guide.
#include "render/pilot/interior.h"

#include "core/base/pool_cancel.h"
#include "core/base/sort.h"

// With fewer samples in the image, the smallest pilot would cost more than they do.
enum { MIN_IMAGE_SAMPLES = 32768 };

// A film is indoors if more than this share of the diffuse bounces meet scenery.
#define MIN_ENCLOSURE 0.5

// Pilot paths in each round, per sample of the image; and their limits.
#define GUIDE_PATHS 0.0125
enum { MIN_GUIDE_PATHS = 2048, MAX_GUIDE_PATHS = 32768 };

// The second round finds small sources more often, and so their edges.
enum { GUIDE_ROUNDS = 2 };

// The guide is fitted to one ray for so many paths.
#define PATHS_PER_GUIDE_RAY 6.0

DECLARE_KERNEL(GuideFitKernel, guide_fit);

typedef struct {
    Cpu cpu;
    Interior *interior;
    FrameScene scenery;
    RadianceCache cache;
    PilotWaves waves;
} Training;

bool interior_is_possible(const RenderScene *render_scene) {
    const ResolvedSettings *settings = &render_scene->settings;
    if (settings->mode != MODE_PATH || render_scene->scene->render.pass != PASS_COLOR ||
        settings->depth == 0 || image_samples(settings) < MIN_IMAGE_SAMPLES)
        return false;
    const Model *model = render_scene->model;
    size_t planes = 0;
    for (const Body *body = model->bodies.items; body < model->bodies.items + model->bodies.count;
         body++)
        if (body_is_scenery(body) && (body->shape.kind != SHAPE_PLANE || ++planes > 1))
            return true;
    return false;
}

static void keep_scenery(Frame *frame, const Model *model) {
    size_t count = 0;
    for (size_t i = 0; i < frame->states.count; i++)
        if (body_is_scenery(&model->bodies.items[frame->states.items[i].id]))
            frame->states.items[count++] = frame->states.items[i];
    frame->states.count = count;
}

static void trace_round(Training *training, uint32_t round, double paths, double cell_size) {
    radiance_cache_set_grid(&training->cache, training->scenery.origin, cell_size, 0);
    pilot_paths_trace(&training->waves, training->cpu,
                      (PilotPass){&training->scenery, training->interior->views, round, paths},
                      &training->cache);
}

// Returns 0 outdoors.
static double measure_free_path(Training *training) {
    trace_round(training, 0, PILOT_WAVE_PATHS, 1);
    const PilotVertices *wave = training->waves.items;
    ARRAY(float) lengths = {0};
    double bounces = 0, median = 0;
    for (size_t i = 0; i < wave->count; i++) {
        bounces += wave->items[i].is_diffuse;
        if (wave->items[i].is_diffuse && wave->items[i].next != NO_NEXT)
            ARRAY_PUSH(lengths, wave->items[i].length);
    }
    if (lengths.items && (double)lengths.count > MIN_ENCLOSURE * bounces) {
        qsort(lengths.items, lengths.count, sizeof *lengths.items, sort_compare_floats);
        median = (double)lengths.items[lengths.count / 2];
    }
    free(lengths.items);
    return median;
}

// A coarse cache tells how bright each ray is, and how bright its surroundings. It has one more
// bounce than the film, since the guide serves the first vertex.
static void train_guide(Training *training, const ResolvedSettings *settings) {
    PathGuide *guide = &training->interior->guide;
    double paths =
        scalar_clamp(GUIDE_PATHS * image_samples(settings), MIN_GUIDE_PATHS, MAX_GUIDE_PATHS);
    for (uint32_t round = 1; round <= GUIDE_ROUNDS && (round == 1 || guide->count); round++) {
        trace_round(training, round, paths,
                    2 * pilot_cell_size(training->interior->free_path, paths));
        if (pool_is_cancelled(training->cpu.pool))
            return;
        radiance_cache_build(&training->cache, &training->waves, settings->depth + 1);
        GuideRays rays;
        guide_rays_select(&rays, &training->waves, &training->cache, paths / PATHS_PER_GUIDE_RAY);
        guide_fit[training->cpu.isa](guide, &rays);
        training->scenery.guide = guide;
    }
}

Interior *interior_learn(Cpu cpu, const RenderScene *render_scene, const View views[PILOT_VIEWS],
                         Frame *frame) {
    Interior *interior = memory_new(1, sizeof *interior);
    memcpy(interior->views, views, sizeof interior->views);
    Training training = {cpu, interior};
    keep_scenery(frame, render_scene->model);
    frame_scene_build(&training.scenery, render_scene, views, frame, cpu.pool);
    // No photons are traced: shadow rays through the glass tell well enough where light falls.
    training.scenery.caustics.casters.count = training.scenery.caustics.emitters.count = 0;
    training.scenery.caustics.clear_box_count = training.scenery.caustics.mirror_count = 0;
    interior->free_path = measure_free_path(&training);
    if (interior->free_path > 0) {
        train_guide(&training, &render_scene->settings);
    } else {
        free(interior);
        interior = NULL;
    }
    frame_scene_free(&training.scenery);
    radiance_cache_free(&training.cache);
    ARRAYS_FREE(training.waves);
    return interior;
}
