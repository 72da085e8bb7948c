// Chooses the emissive bodies that send photons: those that give some caster much of its light. The
// caustics of many faint ones merge into an even light, which straight shadow rays bring without
// noise.
#include "render/scene/photon_emitters.h"

#include "render/scene/casters.h"

// An emitter with less of a caster's light sends no photons, and one with twice as much sends all.
#define MIN_IMPORTANCE (1.0 / 64)

// With more pairs of a caster and an emitter, only some casters are considered.
enum { MAX_RATED_PAIRS = 1 << 17 };

typedef struct {
    uint32_t instance;
    Vec3 centre;
    double intensity;
    double importance; // its largest share of the light that emitters give to a caster
} Candidate;

typedef ARRAY(Candidate) Candidates;

double emitter_intensity(const FrameScene *frame_scene, uint32_t instance) {
    const InstanceShading *shading = &frame_scene->shadings.items[instance];
    double emission = frame_scene->render_scene->materials.table.items[shading->material].emission;
    // Photons would take no heed of a model's emission map.
    if (emission == 0 || (shading->kind >= KIND_FIRST_MESH &&
                          frame_scene_mesh(frame_scene, shading->kind)->materials))
        return 0;
    Vec3 half = instance_box(frame_scene, instance).half, color = vec3_from(shading->color);
    return emission * (color.x + color.y + color.z) *
           (half.x * half.y + half.y * half.z + half.z * half.x) / 3;
}

static double irradiance_at(const Candidate *candidate, uint32_t caster, const InstanceBox *box) {
    Vec3 offset = vec3_sub(candidate->centre, box->centre);
    return candidate->instance == caster
               ? 0
               : candidate->intensity / (vec3_dot(offset, offset) + vec3_dot(box->half, box->half));
}

static void rate_for_caster(const FrameScene *frame_scene, uint32_t caster,
                            Candidates *candidates) {
    InstanceBox box = instance_box(frame_scene, caster);
    double total = 0;
    for (size_t i = 0; i < candidates->count; i++)
        total += irradiance_at(&candidates->items[i], caster, &box);
    for (size_t i = 0; total > 0 && i < candidates->count; i++) {
        Candidate *candidate = &candidates->items[i];
        candidate->importance =
            scalar_max(candidate->importance, irradiance_at(candidate, caster, &box) / total);
    }
}

static int by_falling_importance(const void *a, const void *b) {
    const Candidate *first = a, *second = b;
    if (first->importance != second->importance)
        return first->importance > second->importance ? -1 : 1;
    return first->instance < second->instance ? -1 : 1;
}

void photon_emitters_choose(FrameScene *frame_scene, size_t instances, size_t limit) {
    Caustics *caustics = &frame_scene->caustics;
    Candidates candidates = {0};
    for (uint32_t i = 0; frame_scene->emitter_count && i < instances; i++) {
        double intensity = emitter_intensity(frame_scene, i);
        if (intensity > 0 && frame_scene->shadings.items[i].kind != SHAPE_PLANE)
            ARRAY_PUSH(candidates, (Candidate){i, instance_box(frame_scene, i).centre, intensity});
    }
    if (!candidates.count)
        return;
    size_t stride = 1 + caustics->casters.count * candidates.count / MAX_RATED_PAIRS, kept = 0;
    for (size_t i = 0; i < caustics->casters.count; i += stride)
        rate_for_caster(frame_scene, caustics->casters.items[i], &candidates);
    for (size_t i = 0; i < candidates.count; i++)
        if (candidates.items[i].importance > MIN_IMPORTANCE)
            candidates.items[kept++] = candidates.items[i];
    qsort(candidates.items, kept, sizeof(Candidate), by_falling_importance);
    // A share falls to 0 before its emitter leaves the list.
    double threshold = kept > limit ? candidates.items[limit].importance : MIN_IMPORTANCE;
    for (size_t i = 0; i < kept && candidates.items[i].importance > threshold; i++) {
        const Candidate *candidate = &candidates.items[i];
        ARRAY_PUSH(caustics->emitters, candidate->instance);
        caustics->shares.items[candidate->instance].emitted =
            (float)scalar_min(candidate->importance / threshold - 1, 1);
    }
    free(candidates.items);
}
