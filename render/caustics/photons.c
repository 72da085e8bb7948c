// Schedules a frame's light tracing on the thread pool.
#include "render/caustics/photons.h"

#include "core/base/pool_cancel.h"

DECLARE_KERNEL(PhotonKernel, trace_photons);
DECLARE_KERNEL(PhotonCellKernel, choose_photon_cells);
DECLARE_KERNEL(PhotonMapKernel, build_photon_map);

typedef struct {
    Isa isa;
    FrameScene *frame_scene;
    Beams beams;
    uint32_t photons;
    ARRAY(PhotonHits) hits; // by task
    PhotonMap pilot;
} PhotonJob;

static void trace_task(void *context, PoolRange photons) {
    const PhotonJob *job = context;
    trace_photons[job->isa](job->frame_scene, &job->beams, (uint32_t)photons.first,
                            (uint32_t)photons.end, &job->hits.items[photons.index]);
}

static void cell_task(void *context, size_t list) {
    const PhotonJob *job = context;
    choose_photon_cells[job->isa](job->frame_scene, &job->pilot, &job->hits.items[list]);
}

static void map_task(void *context, size_t kind) {
    PhotonJob *job = context;
    Caustics *caustics = &job->frame_scene->caustics;
    PhotonMap *maps[] = {[MAP_SHARP] = &caustics->sharp,
                         [MAP_SMOOTH] = &caustics->smooth,
                         [MAP_BLURRED] = &caustics->blurred,
                         [MAP_PILOT] = &job->pilot};
    build_photon_map[job->isa](job->frame_scene, job->hits.items, job->hits.count,
                               (PhotonMapKind)kind, maps[kind]);
}

void photons_build(Cpu cpu, FrameScene *frame_scene) {
    if (!frame_scene->caustics.casters.count)
        return;
    PhotonJob job = {cpu.isa, frame_scene};
    job.photons = beams_plan(&job.beams, frame_scene);
    ARRAY_EXTEND(job.hits, pool_range_count(job.photons, PHOTONS_PER_TASK));
    if (pool_try_run_ranges(cpu.pool, job.photons, PHOTONS_PER_TASK, trace_task, &job))
        map_task(&job, MAP_PILOT);
    pool_try_run(cpu.pool, job.hits.count, cell_task, &job);
    pool_try_run(cpu.pool, MAP_PILOT, map_task, &job);
    photon_map_free(&job.pilot);
    for (size_t i = 0; i < job.hits.count; i++)
        free(job.hits.items[i].values);
    free(job.hits.items);
    free(job.beams.items);
}
