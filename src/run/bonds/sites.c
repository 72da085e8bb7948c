#include "run/bonds/sites.h"

#include "core/base/sort.h"
#include "core/model/input_limits.h"

_Static_assert((int)MAX_RUN_BODIES < (int)SITE_ID_MASK, "a tag must hold any id");

enum { STATES_PER_TASK = 16384 };

// Further out than this, in cut-offs, a float could not tell which sites are near.
#define MAX_COORDINATE 1e12

// An image this much beyond a cut-off is kept too, for the rounding that the search allows.
#define IMAGE_REACH 1.001

typedef struct SiteTask {
    size_t count; // of bodies that have a site
    SiteList images;
    Aabb3d bounds;
} SiteTask;

typedef struct {
    Sites *sites;
    const SiteRequest *request;
    const Frame *frame;
    Vec3 origin;
    Vec3 reciprocals[3]; // zero along an edge that is not periodic
    double margins[3];   // the reach of a bond, as a fraction of each edge
} GatherJob;

static Vec3 periodic_reciprocal(const Cell *cell, int edge) {
    return cell->wraps >> edge & 1 ? cell_reciprocal(cell, edge) : vec3_splat(0);
}

static double margin_along(const SiteRequest *request, int edge) {
    return IMAGE_REACH * request->cutoffs->longest *
           vec3_length(periodic_reciprocal(&request->cell, edge));
}

double sites_per_body(const SiteRequest *request) {
    double copies = 1;
    for (int edge = 0; edge < 3; edge++)
        copies *= 1 + 2 * margin_along(request, edge);
    return (copies + 1) / 2;
}

// Also gives where it then lies along each periodic edge, from 0 to 1.
static inline Vec3 wrap(const GatherJob *job, Vec3 position, double fractions[3]) {
    const Cell *cell = &job->request->cell;
    Vec3 offset = vec3_sub(position, cell->origin);
    UNROLLED for (int edge = 0; edge < 3; edge++) {
        fractions[edge] = vec3_dot(offset, job->reciprocals[edge]);
        if (fractions[edge] < 0 || fractions[edge] >= 1) {
            double laps = floor(fractions[edge]);
            fractions[edge] -= laps;
            position = vec3_add_scaled(position, cell->edges[edge], -laps);
        }
    }
    return position;
}

// The median of a few, so that a runaway body costs the others no precision.
static Vec3 find_origin(const GatherJob *job) {
    enum { SAMPLES = 9 };
    double samples[3][SAMPLES], unused[3];
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t index = (2 * i + 1) * job->frame->states.count / (2 * (size_t)SAMPLES);
        Vec3 position = wrap(job, job->frame->states.items[index].pose.position, unused);
        for (int axis = 0; axis < 3; axis++)
            samples[axis][i] = vec3_at(position, axis);
    }
    for (int axis = 0; axis < 3; axis++)
        sort_doubles(samples[axis], SAMPLES);
    return (Vec3){samples[0][SAMPLES / 2], samples[1][SAMPLES / 2], samples[2][SAMPLES / 2]};
}

static inline bool make_site(const GatherJob *job, Vec3 position, uint32_t tag, Aabb3d *bounds,
                             Site *site) {
    Vec3 at = vec3_scale(vec3_sub(position, job->origin), 1 / job->request->cutoffs->longest);
    if (!(vec3_dot(at, at) < MAX_COORDINATE * MAX_COORDINATE))
        return false;
    *site = (Site){{(float)at.x, (float)at.y, (float)at.z}, tag};
    at = (Vec3){site->position[0], site->position[1], site->position[2]};
    *bounds = (Aabb3d){vec3_min(bounds->min, at), vec3_max(bounds->max, at)};
    return true;
}

// A bond to an image is also one from its body to the opposite image, so only one translation of
// each opposite pair is used.
__attribute__((noinline)) static void add_images(const GatherJob *job, Vec3 position,
                                                 const double fractions[3], uint32_t tag,
                                                 SiteTask *task) {
    int low[3], high[3];
    for (int edge = 0; edge < 3; edge++) {
        bool is_periodic = job->margins[edge] > 0;
        low[edge] = is_periodic ? -(int)(job->margins[edge] + fractions[edge]) : 0;
        high[edge] = is_periodic ? (int)(1 + job->margins[edge] - fractions[edge]) : 0;
    }
    for (int i = 0; i <= high[0]; i++)
        for (int j = i ? low[1] : 0; j <= high[1]; j++)
            for (int k = i || j ? low[2] : 1; k <= high[2]; k++) {
                Vec3 shift = cell_translation(&job->request->cell, (Vec3){i, j, k});
                Site site;
                if (make_site(job, vec3_add(position, shift), tag | SITE_IS_IMAGE, &task->bounds,
                              &site))
                    ARRAY_PUSH(task->images, site);
            }
}

static inline uint32_t kind_of(const GatherJob *job, const BodyState *state) {
    const Cutoffs *cutoffs = job->request->cutoffs;
    double type = cutoffs->kinds > 1 ? frame_value(job->frame, state, job->request->model, 0) : NAN;
    return type >= 0 && type < (double)cutoffs->kind_of_type.count
               ? cutoffs->kind_of_type.items[(size_t)type]
               : 0;
}

static void gather_task(void *context, PoolRange range) {
    const GatherJob *job = context;
    SiteTask *task = &job->sites->tasks.items[range.index];
    Site *sites = job->sites->all.items + range.first;
    Aabb3d bounds = task->bounds = AABB3D_EMPTY;
    size_t count = task->images.count = 0;
    for (size_t i = range.first; i < range.end; i++) {
        const BodyState *state = &job->frame->states.items[i];
        if (i + 8 < range.end)
            prefetch(state + 8);
        if (!body_can_bond(&job->request->model->bodies.items[state->id]))
            continue;
        double fractions[3];
        Vec3 position = wrap(job, state->pose.position, fractions);
        uint32_t tag = state->id | kind_of(job, state) << SITE_KIND_SHIFT;
        if (!make_site(job, position, tag, &bounds, &sites[count]))
            continue;
        count++;
        if ((fractions[0] < job->margins[0]) | (fractions[1] < job->margins[1]) |
            (fractions[2] < job->margins[2]))
            add_images(job, position, fractions, tag, task);
    }
    task->count = count;
    task->bounds = aabb3d_union(task->bounds, bounds);
}

void sites_gather(Sites *sites, const SiteRequest *request, const Frame *frame) {
    sites->all.count = 0;
    sites->bounds = AABB3D_EMPTY;
    if (!frame->states.count)
        return;
    GatherJob job = {sites, request, frame};
    for (int edge = 0; edge < 3; edge++) {
        job.reciprocals[edge] = periodic_reciprocal(&request->cell, edge);
        job.margins[edge] = margin_along(request, edge);
    }
    job.origin = find_origin(&job);
    size_t tasks = pool_range_count(frame->states.count, STATES_PER_TASK);
    ARRAY_EXTEND(sites->tasks, tasks);
    ARRAY_RESERVE(sites->all, frame->states.count);
    pool_run_ranges(request->pool, frame->states.count, STATES_PER_TASK, gather_task, &job);
    for (size_t i = 0; i < tasks; i++) {
        const SiteTask *task = &sites->tasks.items[i];
        if (sites->all.count < i * STATES_PER_TASK)
            memmove(sites->all.items + sites->all.count, sites->all.items + i * STATES_PER_TASK,
                    task->count * sizeof(Site));
        sites->all.count += task->count;
        sites->bounds = aabb3d_union(sites->bounds, task->bounds);
    }
    for (size_t i = 0; i < tasks; i++)
        ARRAY_APPEND(sites->all, sites->tasks.items[i].images);
}

void sites_free(Sites *sites) {
    for (size_t i = 0; i < sites->tasks.count; i++)
        free(sites->tasks.items[i].images.items);
    free(sites->tasks.items);
    free(sites->all.items);
    *sites = (Sites){0};
}
