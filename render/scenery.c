#include "render/scenery.h"

// Bodies move straight within a slice. Crowds get fewer, since each costs a pose for every body.
enum { MOST_SLICES = 32, LEAST_SLICES = 2, POSES_AFFORDED = 1 << 17 };

static int slices_for(const Scene *scene, const Cast *cast) {
    if (scene->render.shutter == 0)
        return 0;
    int slices = MOST_SLICES;
    while (slices > LEAST_SLICES && (size_t)slices * cast->bodies.count > POSES_AFFORDED)
        slices /= 2;
    return slices;
}

void scenery_make(Scenery *scenery, const Scene *scene, const Cast *cast, const Assets *assets,
                  const View *home, Isa isa) {
    *scenery =
        (Scenery){scene, cast, *home, plan_for(scene, home), .slices = slices_for(scene, cast)};
    heavens_make(&scenery->heavens, scene, assets, home);
    finishes_make(&scenery->finishes, scene, assets, isa);
}

void scenery_free(Scenery *scenery) {
    heavens_free(&scenery->heavens);
    finishes_free(&scenery->finishes);
}
