// Acceleration structures over the bodies that never move.
#include "render/pilot/scenery.h"

// A joint's links have ids beyond the plain bodies', and a part has its body's.
static bool is_scenery(const RenderScene *render_scene, uint32_t id) {
    return !extras_find(&render_scene->extras, id) &&
           body_is_scenery(&render_scene->model->bodies.items[id]);
}

void scenery_build(Accel *to, const Accel *from, const FrameScene *scene, Pool *pool) {
    ARRAY_COPY(to->planes, from->planes);
    to->is_empty = !to->planes.count;
    for (size_t k = 0; k < ACCEL_BVHS; k++) {
        const Bvh *all = &from->bvhs[k].binary;
        Bvh *bvh = &to->bvhs[k].binary;
        bvh->items.count = 0;
        for (const BvhItem *item = all->items.items; item < all->items.items + all->items.count;
             item++)
            if (is_scenery(scene->render_scene,
                           scene->shadings.items[scene->transforms.items[item->id / 2].body].id))
                ARRAY_PUSH(bvh->items, *item);
        to->is_empty &= !bvh->items.count;
        bvh_build_parallel(pool, bvh, 1);
        wide_bvh_build(&to->bvhs[k].wide, bvh, pool);
    }
}

size_t scenery_count(const FrameScene *scene) {
    const Model *model = scene->render_scene->model;
    size_t count = 0;
    for (size_t id = 0; id < model->bodies.count; id++)
        count += is_scenery(scene->render_scene, (uint32_t)id);
    return count;
}
