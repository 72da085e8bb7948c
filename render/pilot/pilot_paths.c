// Schedules the pilot paths' wavefronts on the thread pool.
#include "render/pilot/pilot_paths.h"

#include "core/base/pool_cancel.h"

DECLARE_KERNEL(PilotWaveKernel, pilot_trace_wave);

typedef struct {
    Isa isa;
    PilotPass pass;
    const RadianceCache *grid;
    PilotWaves *waves;
} PilotJob;

static void wave_task(void *context, size_t wave) {
    const PilotJob *job = context;
    pilot_trace_wave[job->isa](&job->pass, job->grid, wave, &job->waves->items[wave]);
}

void pilot_paths_trace(PilotWaves *waves, Cpu cpu, PilotPass pass, const RadianceCache *grid) {
    RenderScene render_scene = *pass.scene->render_scene;
    render_scene.settings.depth = PILOT_DEPTH;
    render_scene.settings.seed += (pass.round + 1) * 0x9e3779b9U;
    FrameScene scene = *pass.scene;
    scene.render_scene = &render_scene;
    pass.scene = &scene;
    size_t count = (size_t)ceil(pass.paths / PILOT_WAVE_PATHS);
    while (waves->count > count)
        free(waves->items[--waves->count].items);
    ARRAY_EXTEND(*waves, count);
    pool_try_run(cpu.pool, count, wave_task, &(PilotJob){cpu.isa, pass, grid, waves});
}
