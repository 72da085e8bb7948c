// Outlier rejection by quantiles. The cluster is a sphere about the bodies' median position that
// most of them stay in. An outlier gets several cluster radii away, and far enough that framing it
// would make the others small.
#include "animation/action_bounds.h"

#include "core/base/sort.h"
#include "core/math/random.h"

// Many bodies are subsampled. Each entry's first is always kept, as it may be a lone projectile.
enum { SAMPLE_SIZE = 4096, MIN_SAMPLE_SIZE = 100, MAX_FIRST_MEMBERS = 1024 };

// The cluster holds this fraction of the bodies always, and this one at their start or end.
#define ALWAYS_INSIDE_QUANTILE 0.55
#define EVER_INSIDE_QUANTILE 0.9

// An outlier's distance threshold: the larger of these multiples of the cluster's radius and the
// median body's.
typedef struct {
    double cluster_radii, body_radii;
} OutlierThreshold;

// A body that flies in, or out and back, matters more than one that leaves for good.
#define TRANSIT_THRESHOLD ((OutlierThreshold){6, 20})
#define FINAL_THRESHOLD ((OutlierThreshold){2.5, 8})

// Once something is cropped anyway, a tighter threshold applies.
#define CROP_THRESHOLD ((OutlierThreshold){1.6, 6})

// Padding, as a fraction of the inliers' diagonal, in which outliers are seen to come and go.
#define MARGIN 0.15

typedef struct {
    Vec3 centre;
    double radius, body_radius; // m
    double tolerance;           // scales thresholds: the fewer the bodies, the more each matters
} Cluster;

// Infinite if a plane or the bounds will stop a fall, or if nothing is fixed, since then all fall.
static double find_kill_plane(const Scene *scene, const Model *model, const Frame *start,
                              Vec3 down) {
    double kill_plane = -INFINITY;
    for (size_t i = 0; i < start->states.count; i++) {
        const Body *body = &model->bodies.items[start->states.items[i].id];
        Pose pose = start->states.items[i].pose;
        if (body->shape.kind == SHAPE_PLANE) {
            if (vec3_dot(quat_rotate(pose.orientation, PLANE_NORMAL), down) < -0.01)
                return INFINITY;
        } else if (body->fixed) {
            kill_plane =
                scalar_max(kill_plane, vec3_dot(pose.position, down) +
                                           shape_support(body->shape, pose.orientation, down));
        }
    }
    return scene->physics.bounds || isinf(kill_plane) ? INFINITY : kill_plane;
}

ActionBounds action_bounds_begin(const Scene *scene, const Model *model, const Frame *start) {
    ActionBounds bounds = {.model = model,
                           .all_time = AABB3D_EMPTY,
                           .partial = AABB3D_EMPTY,
                           .down = vec3_normalize(scene->physics.gravity)};
    bounds.kill_plane = find_kill_plane(scene, model, start, bounds.down);
    size_t moving = 0, first_members = 0;
    for (size_t id = 0; id < model->bodies.count; id++)
        moving += !model->bodies.items[id].fixed;
    // At random, since a stride could pick out one face of a grid.
    Random random = {1};
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        if (!body->fixed && ((body->member == 0 && first_members++ < MAX_FIRST_MEMBERS) ||
                             random_uniform(&random, 0, (double)moving) < SAMPLE_SIZE))
            ARRAY_PUSH(bounds.extents, (BodyExtent){.id = id});
    }
    bounds.is_subsampled = bounds.extents.count < moving;
    return bounds;
}

void action_bounds_add_part(ActionBounds *bounds, const Frame *part, bool is_last) {
    Aabb3d centres = bounds->partial;
    for (size_t i = 0; bounds->is_subsampled && i < part->states.count; i++) {
        const BodyState *state = &part->states.items[i];
        if (!bounds->model->bodies.items[state->id].fixed)
            centres = aabb3d_union(centres, (Aabb3d){state->pose.position, state->pose.position});
    }
    bounds->partial = centres;
    while (part->states.count && bounds->next_extent < bounds->extents.count) {
        BodyExtent *extent = &bounds->extents.items[bounds->next_extent];
        if (extent->id > part->states.items[part->states.count - 1].id)
            break;
        bounds->next_extent++;
        const BodyState *state = frame_find(part, extent->id);
        if (!state)
            continue;
        Vec3 centre = state->pose.position;
        Aabb3d point = {centre, centre};
        if (extent->radius == 0)
            *extent = (BodyExtent){extent->id, 0, centre, centre, point, point};
        Shape shape = body_state_shape(state, &bounds->model->bodies.items[extent->id]);
        extent->radius = scalar_max(extent->radius, shape_bounding_radius(shape));
        extent->last = centre;
        extent->swept = aabb3d_union(extent->swept, point);
        if (vec3_dot(centre, bounds->down) <= bounds->kill_plane)
            extent->swept_above = aabb3d_union(extent->swept_above, point);
    }
    if (!is_last)
        return;
    bounds->latest = centres;
    bounds->first = aabb3d_is_empty(bounds->all_time) ? centres : bounds->first;
    bounds->all_time = aabb3d_union(bounds->all_time, centres);
    bounds->partial = AABB3D_EMPTY;
    bounds->next_extent = 0;
}

void action_bounds_add(ActionBounds *bounds, const Frame *frame) {
    action_bounds_add_part(bounds, frame, true);
}

static bool has_moved(const BodyExtent *extent) {
    return aabb3d_diagonal(extent->swept) > extent->radius / 2;
}

bool action_bounds_has_motion(const ActionBounds *bounds) {
    for (size_t i = 0; i < bounds->extents.count; i++)
        if (has_moved(&bounds->extents.items[i]))
            return true;
    return bounds->is_subsampled && bounds->extents.count &&
           aabb3d_diagonal(bounds->all_time) >
               aabb3d_diagonal(bounds->first) + bounds->extents.items[0].radius;
}

// Rounds down, so it is never the maximum, which may be an outlier's.
static double quantile(double *values, size_t count, double fraction) {
    sort_doubles(values, count);
    return values[(size_t)(fraction * (double)(count - 1))];
}

static double max_distance(Aabb3d region, Vec3 point) {
    return vec3_length(vec3_max(vec3_sub(region.max, point), vec3_sub(point, region.min)));
}

// The median of the bodies that move least, since outliers may all go the same way.
static Vec3 find_centre(const BodyExtent *extents, size_t count, double *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = aabb3d_diagonal(extents[i].swept_above);
    double max_diagonal = quantile(values, count, ALWAYS_INSIDE_QUANTILE), centre[3];
    for (int axis = 0; axis < 3; axis++) {
        size_t taken = 0;
        for (size_t i = 0; i < count; i++)
            if (aabb3d_diagonal(extents[i].swept_above) <=
                scalar_max(max_diagonal, extents[i].radius))
                values[taken++] = vec3_at(aabb3d_centre(extents[i].swept_above), axis);
        centre[axis] = quantile(values, taken, 0.5);
        centre[axis] = (centre[axis] + values[taken / 2]) / 2;
    }
    return (Vec3){centre[0], centre[1], centre[2]};
}

static Cluster find_cluster(const BodyExtent *extents, size_t count) {
    double *values = memory_new(count, sizeof *values);
    Cluster cluster = {.centre = find_centre(extents, count, values),
                       .tolerance = 1 + 2 / (double)count};
    for (size_t i = 0; i < count; i++)
        values[i] = max_distance(extents[i].swept_above, cluster.centre) + extents[i].radius;
    cluster.radius = quantile(values, count, ALWAYS_INSIDE_QUANTILE);
    for (size_t i = 0; i < count; i++)
        values[i] = extents[i].radius + scalar_min(vec3_distance(extents[i].first, cluster.centre),
                                                   vec3_distance(extents[i].last, cluster.centre));
    cluster.radius = scalar_max(cluster.radius, quantile(values, count, EVER_INSIDE_QUANTILE));
    for (size_t i = 0; i < count; i++)
        values[i] = extents[i].radius;
    cluster.body_radius = quantile(values, count, 0.5);
    free(values);
    return cluster;
}

static double threshold_distance(const Cluster *cluster, OutlierThreshold threshold) {
    return cluster->tolerance * scalar_max(threshold.cluster_radii * cluster->radius,
                                           threshold.body_radii * cluster->body_radius);
}

static bool is_outlier(const BodyExtent *extent, const Cluster *cluster,
                       OutlierThreshold final_threshold) {
    // One that ends no farther out than it began has not left.
    double end = vec3_distance(extent->last, cluster->centre);
    bool leaves = end > vec3_distance(extent->first, cluster->centre) + cluster->radius;
    return max_distance(extent->swept, cluster->centre) >
               threshold_distance(cluster, TRANSIT_THRESHOLD) ||
           (leaves && end > threshold_distance(cluster, final_threshold));
}

// Do not crop to one resting body at the cost of a moving one as large.
static bool is_worth_cropping(const BodyExtent *extents, size_t count, const Cluster *cluster) {
    size_t outliers = 0;
    double outlier_radius = 0;
    const BodyExtent *inlier = NULL;
    for (const BodyExtent *extent = extents; extent < extents + count; extent++) {
        if (is_outlier(extent, cluster, FINAL_THRESHOLD)) {
            outliers++;
            outlier_radius = scalar_max(outlier_radius, extent->radius);
        } else {
            inlier = extent;
        }
    }
    return outliers > 0 &&
           (count - outliers != 1 || has_moved(inlier) || inlier->radius > outlier_radius);
}

static bool exceeds_threshold(Aabb3d region, const Cluster *cluster, OutlierThreshold threshold) {
    Vec3 offset =
        vec3_max(vec3_sub(region.max, cluster->centre), vec3_sub(cluster->centre, region.min));
    return vec3_max_component(offset) > threshold_distance(cluster, threshold);
}

static Aabb3d inlier_bounds(const BodyExtent *extents, size_t count, const Cluster *cluster) {
    double threshold = threshold_distance(cluster, CROP_THRESHOLD);
    Aabb3d inliers = AABB3D_EMPTY;
    for (const BodyExtent *extent = extents; extent < extents + count; extent++) {
        Aabb3d part = !is_outlier(extent, cluster, CROP_THRESHOLD) ? extent->swept
                      : max_distance(extent->swept_above, cluster->centre) <= threshold
                          ? extent->swept_above
                          : (Aabb3d){extent->first, extent->first};
        if (max_distance(part, cluster->centre) <= threshold_distance(cluster, TRANSIT_THRESHOLD))
            inliers = aabb3d_union(inliers, aabb3d_expand(part, extent->radius));
    }
    return aabb3d_is_empty(inliers) ? inliers
                                    : aabb3d_expand(inliers, MARGIN * aabb3d_diagonal(inliers));
}

Aabb3d action_bounds_inliers(const ActionBounds *bounds) {
    BodyExtent *extents = memory_new(bounds->extents.count, sizeof *extents);
    size_t count = 0;
    for (size_t i = 0; i < bounds->extents.count; i++)
        if (bounds->extents.items[i].radius > 0)
            extents[count++] = bounds->extents.items[i];
    Aabb3d inliers = AABB3D_EMPTY;
    // A selection may leave too few of the sample to stand for the rest.
    if (count > (bounds->is_subsampled ? MIN_SAMPLE_SIZE : 1) && action_bounds_has_motion(bounds)) {
        Cluster cluster = find_cluster(extents, count);
        if (is_worth_cropping(extents, count, &cluster) ||
            exceeds_threshold(bounds->all_time, &cluster, TRANSIT_THRESHOLD) ||
            exceeds_threshold(bounds->latest, &cluster, FINAL_THRESHOLD))
            inliers = inlier_bounds(extents, count, &cluster);
    }
    free(extents);
    return inliers;
}
