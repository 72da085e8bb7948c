// Resamples the pilot paths' diffuse bounces down to the few that the path guide is fitted to.
#include "render/guiding/path_guide.h"

// So that one firefly cannot outweigh a window.
#define MAX_CONTRAST 300

// What a vertex inherits from the earlier ones of its path.
typedef struct {
    double throughput;
    double pixel_light; // the mean indirect light at the first diffuse vertex, or 0
} PathPrefix;

typedef struct {
    const PilotVertex *vertex, *next;
    double share; // of its pixel's indirect light
    double contrast;
} Candidate;

typedef ARRAY(Candidate) Candidates;

static void add_candidates(Candidates *candidates, const PilotVertices *wave,
                           const RadianceCache *cache) {
    PathPrefix *prefixes = memory_new(wave->count + 1, sizeof *prefixes);
    for (size_t i = 0; i < wave->count; i++) {
        const PilotVertex *vertex = &wave->items[i];
        const CacheCell *cell = &cache->cells.items[vertex->cell];
        PathPrefix prefix = prefixes[i].throughput > 0 ? prefixes[i] : (PathPrefix){1, 0};
        double mean = float3_sum(cell->light), light = float3_sum(vertex->value),
               weight = float3_sum(vertex->weight) / 3;
        if (vertex->is_diffuse) {
            prefix.pixel_light = prefix.pixel_light > 0 ? prefix.pixel_light : mean;
            if (light > 0 && mean > 0 && weight > 0)
                ARRAY_PUSH(*candidates,
                           (Candidate){vertex, vertex->next ? &wave->items[vertex->next] : NULL,
                                       prefix.throughput * scalar_min(light, MAX_CONTRAST * mean) /
                                           scalar_max(prefix.pixel_light, mean / MAX_CONTRAST),
                                       scalar_min(light / (weight * mean), MAX_CONTRAST)});
            weight *= float3_sum(vertex->albedo) / 3;
        }
        if (vertex->next != NO_NEXT)
            prefixes[vertex->next] = (PathPrefix){prefix.throughput * weight, prefix.pixel_light};
    }
    free(prefixes);
}

// By systematic resampling. A ray that is worth several is kept once, with all its weight.
void guide_rays_select(GuideRays *rays, const PilotWaves *waves, const RadianceCache *cache,
                       double wanted) {
    Candidates candidates = {0};
    for (size_t i = 0; i < waves->count; i++)
        add_candidates(&candidates, &waves->items[i], cache);
    double step = 0, position = 0.5;
    for (size_t i = 0; i < candidates.count; i++)
        step += candidates.items[i].share / scalar_min(wanted, MAX_GUIDE_RAYS);
    rays->count = 0;
    for (size_t i = 0; i < candidates.count && rays->count < MAX_GUIDE_RAYS; i++) {
        const Candidate *candidate = &candidates.items[i];
        const PilotVertex *vertex = candidate->vertex;
        position += scalar_min(candidate->share / step, 1);
        if (position < 1)
            continue;
        position -= 1;
        rays->items[rays->count++] =
            (GuideRay){vertex->point,
                       vertex->normal,
                       vertex->direction,
                       candidate->next ? candidate->next->normal : (Float3){0, 0, 0},
                       vertex->length,
                       (float)candidate->contrast,
                       (float)(scalar_max(candidate->share / step, 1) * candidate->contrast)};
    }
    free(candidates.items);
}
