#include "run/bonds/listed_bonds.h"

#include "run/bonds/minimum_image.h"

#include <float.h>

enum { PAIRS_PER_TASK = 16384 };

typedef struct {
    const BodyPair *pairs;
    Bond look;
    Frame *frame;
    MinimumImage images;
    size_t *counts; // by task
} ListJob;

static void write_task(void *context, PoolRange range) {
    const ListJob *job = context;
    Bond *bonds = job->frame->bonds.items + range.first;
    size_t count = 0;
    for (const BodyPair *pair = job->pairs + range.first; pair < job->pairs + range.end; pair++) {
        const BodyState *a = frame_find(job->frame, pair->a), *b = frame_find(job->frame, pair->b);
        Vec3 span = a && b ? minimum_image_span(&job->images, a->pose.position, b->pose.position)
                           : vec3_splat(0);
        if (vec3_is_zero(span) || !(vec3_max_component(vec3_abs(span)) < FLT_MAX))
            continue;
        Bond *bond = &bonds[count++];
        *bond = job->look;
        bond->a = pair->a;
        bond->b = pair->b;
        for (int axis = 0; axis < 3; axis++)
            bond->span[axis] = (float)vec3_at(span, axis);
    }
    job->counts[range.index] = count;
}

void listed_bonds_fill(const BodyPair *pairs, size_t count, Bond look, Pool *pool, Frame *frame) {
    size_t tasks = pool_range_count(count, PAIRS_PER_TASK);
    ListJob job = {pairs, look, frame, minimum_image_of(&frame->cell),
                   memory_new(tasks, sizeof(size_t))};
    ARRAY_RESERVE(frame->bonds, count);
    pool_run_ranges(pool, count, PAIRS_PER_TASK, write_task, &job);
    frame->bonds.count = 0;
    for (size_t task = 0; task < tasks; task++) {
        if (frame->bonds.count < task * PAIRS_PER_TASK)
            memmove(frame->bonds.items + frame->bonds.count,
                    frame->bonds.items + task * PAIRS_PER_TASK, job.counts[task] * sizeof(Bond));
        frame->bonds.count += job.counts[task];
    }
    free(job.counts);
}
