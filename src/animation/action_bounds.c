// The heart of the action is a ball about the bodies' median that most of them stay in. A stray is
// a body that gets several times farther out than that, and far enough that showing it would make
// the others small.
#include "animation/action_bounds.h"

#include "core/base/sort.h"
#include "core/math/random.h"

// A large cast is sampled. The first body of each entry is always in, since it may be the one ball.
enum { SAMPLE_SIZE = 4096, MAX_LEADERS = 1024 };

// The heart holds this share of the bodies all the time, and this one at their start or end.
#define SHARE_ALWAYS_IN 0.55
#define SHARE_EVER_IN 0.9

// How far a body may go without being a stray: the greater of so many of the heart's radii and so
// many of a typical body's.
typedef struct {
    double hearts, bodies;
} Leash;

// One that flies in, or out and back, is a part of the story. One that leaves is less so.
#define LEASH_ON_THE_WAY ((Leash){6, 20})
#define LEASH_AT_THE_END ((Leash){2.5, 8})

// Once something is left out anyway, bodies that end up this far out may go too.
#define LEASH_WHEN_CROPPING ((Leash){1.6, 6})

// Strays are seen coming and going for this share of the action's size.
#define MARGIN 0.15

typedef struct {
    Vec3 centre;
    double radius, body_radius; // m
    double slack;               // the fewer the bodies, the more each one matters
} Heart;

// Infinite if a plane or the bounds will stop a fall, or if nothing is fixed, since then all fall.
static double find_bottom(const Scene *scene, const Model *model, const Frame *start, Vec3 down) {
    double bottom = -INFINITY;
    for (size_t i = 0; i < start->states.count; i++) {
        const Body *body = &model->bodies.items[start->states.items[i].id];
        Pose pose = start->states.items[i].pose;
        if (body->shape.kind == SHAPE_PLANE) {
            if (vec3_dot(quat_rotate(pose.orientation, PLANE_NORMAL), down) < -0.01)
                return INFINITY;
        } else if (body->fixed) {
            bottom = scalar_max(bottom, vec3_dot(pose.position, down) +
                                            shape_support(body->shape, pose.orientation, down));
        }
    }
    return scene->physics.bounds || isinf(bottom) ? INFINITY : bottom;
}

ActionBounds survey_begin(const Scene *scene, const Model *model, const Frame *start) {
    ActionBounds survey = {
        .model = model, .ever = AABB3D_EMPTY, .down = vec3_normalize(scene->physics.gravity)};
    survey.bottom = find_bottom(scene, model, start, survey.down);
    size_t moving = 0, leaders = 0;
    for (size_t id = 0; id < model->bodies.count; id++)
        moving += !model->bodies.items[id].fixed;
    // At random, since a stride could pick out one face of a grid.
    Random random = {1};
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        if (!body->fixed && ((body->member == 0 && leaders++ < MAX_LEADERS) ||
                             random_uniform(&random, 0, (double)moving) < SAMPLE_SIZE))
            ARRAY_PUSH(survey.ranges, (Range){.id = id});
    }
    survey.is_sample = survey.ranges.count < moving;
    return survey;
}

void survey_add(ActionBounds *survey, const Frame *frame) {
    survey->latest = AABB3D_EMPTY;
    for (size_t i = 0; survey->is_sample && i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        if (!survey->model->bodies.items[state->id].fixed)
            survey->latest =
                aabb3d_union(survey->latest, (Aabb3d){state->pose.position, state->pose.position});
    }
    survey->first = aabb3d_is_empty(survey->ever) ? survey->latest : survey->first;
    survey->ever = aabb3d_union(survey->ever, survey->latest);
    for (size_t i = 0; i < survey->ranges.count; i++) {
        Range *range = &survey->ranges.items[i];
        const BodyState *state = frame_find(frame, range->id);
        if (!state)
            continue;
        Vec3 centre = state->pose.position;
        Aabb3d point = {centre, centre};
        if (range->radius == 0)
            *range = (Range){range->id, 0, centre, centre, point, point};
        Shape shape = body_state_shape(state, &survey->model->bodies.items[range->id]);
        range->radius = scalar_max(range->radius, shape_bounding_radius(shape));
        range->last = centre;
        range->swept = aabb3d_union(range->swept, point);
        if (vec3_dot(centre, survey->down) <= survey->bottom)
            range->aloft = aabb3d_union(range->aloft, point);
    }
}

static bool has_moved(const Range *range) {
    return aabb3d_diagonal(range->swept) > range->radius / 2;
}

bool survey_saw_motion(const ActionBounds *survey) {
    for (size_t i = 0; i < survey->ranges.count; i++)
        if (has_moved(&survey->ranges.items[i]))
            return true;
    return survey->is_sample && survey->ranges.count &&
           aabb3d_diagonal(survey->ever) >
               aabb3d_diagonal(survey->first) + survey->ranges.items[0].radius;
}

// The value that this share of them reach. It is never the greatest, which may be a stray's.
static double quantile(double *values, size_t count, double share) {
    sort_doubles(values, count);
    return values[(size_t)(share * (double)(count - 1))];
}

static double farthest_in(Aabb3d region, Vec3 point) {
    return vec3_length(vec3_max(vec3_sub(region.max, point), vec3_sub(point, region.min)));
}

// The median of the bodies that keep to the least room, since strays may all go the same way.
static Vec3 find_centre(const Range *ranges, size_t count, double *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = aabb3d_diagonal(ranges[i].aloft);
    double room = quantile(values, count, SHARE_ALWAYS_IN), centre[3];
    for (int axis = 0; axis < 3; axis++) {
        size_t taken = 0;
        for (size_t i = 0; i < count; i++)
            if (aabb3d_diagonal(ranges[i].aloft) <= scalar_max(room, ranges[i].radius))
                values[taken++] = vec3_at(aabb3d_centre(ranges[i].aloft), axis);
        centre[axis] = quantile(values, taken, 0.5);
        centre[axis] = (centre[axis] + values[taken / 2]) / 2;
    }
    return (Vec3){centre[0], centre[1], centre[2]};
}

static Heart find_heart(const Range *ranges, size_t count) {
    double *values = memory_new(count, sizeof *values);
    Heart heart = {.centre = find_centre(ranges, count, values), .slack = 1 + 2 / (double)count};
    for (size_t i = 0; i < count; i++)
        values[i] = farthest_in(ranges[i].aloft, heart.centre) + ranges[i].radius;
    heart.radius = quantile(values, count, SHARE_ALWAYS_IN);
    for (size_t i = 0; i < count; i++)
        values[i] = ranges[i].radius + scalar_min(vec3_distance(ranges[i].first, heart.centre),
                                                  vec3_distance(ranges[i].last, heart.centre));
    heart.radius = scalar_max(heart.radius, quantile(values, count, SHARE_EVER_IN));
    for (size_t i = 0; i < count; i++)
        values[i] = ranges[i].radius;
    heart.body_radius = quantile(values, count, 0.5);
    free(values);
    return heart;
}

static double leash_length(const Heart *heart, Leash leash) {
    return heart->slack *
           scalar_max(leash.hearts * heart->radius, leash.bodies * heart->body_radius);
}

static bool strays(const Range *range, const Heart *heart, Leash at_the_end) {
    // One that ends no farther out than it began has not left.
    double end = vec3_distance(range->last, heart->centre);
    bool leaves = end > vec3_distance(range->first, heart->centre) + heart->radius;
    return farthest_in(range->swept, heart->centre) > leash_length(heart, LEASH_ON_THE_WAY) ||
           (leaves && end > leash_length(heart, at_the_end));
}

// One body that lies still is no subject beside one as large that moves.
static bool is_worth_cropping(const Range *ranges, size_t count, const Heart *heart) {
    size_t lost = 0;
    double stray_radius = 0;
    const Range *kept = NULL;
    for (const Range *range = ranges; range < ranges + count; range++) {
        if (strays(range, heart, LEASH_AT_THE_END)) {
            lost++;
            stray_radius = scalar_max(stray_radius, range->radius);
        } else {
            kept = range;
        }
    }
    return lost > 0 && (count - lost != 1 || has_moved(kept) || kept->radius > stray_radius);
}

static bool passes(Aabb3d region, const Heart *heart, Leash leash) {
    Vec3 reach = vec3_max(vec3_sub(region.max, heart->centre), vec3_sub(heart->centre, region.min));
    return vec3_max_component(reach) > leash_length(heart, leash);
}

static Aabb3d zone_of(const Range *ranges, size_t count, const Heart *heart) {
    double leash = leash_length(heart, LEASH_WHEN_CROPPING);
    Aabb3d zone = AABB3D_EMPTY;
    for (const Range *range = ranges; range < ranges + count; range++) {
        Aabb3d part = !strays(range, heart, LEASH_WHEN_CROPPING) ? range->swept
                      : farthest_in(range->aloft, heart->centre) <= leash
                          ? range->aloft
                          : (Aabb3d){range->first, range->first};
        if (farthest_in(part, heart->centre) <= leash_length(heart, LEASH_ON_THE_WAY))
            zone = aabb3d_union(zone, aabb3d_expand(part, range->radius));
    }
    return aabb3d_is_empty(zone) ? zone : aabb3d_expand(zone, MARGIN * aabb3d_diagonal(zone));
}

Aabb3d survey_zone(const ActionBounds *survey) {
    Range *ranges = memory_new(survey->ranges.count, sizeof *ranges);
    size_t count = 0;
    for (size_t i = 0; i < survey->ranges.count; i++)
        if (survey->ranges.items[i].radius > 0)
            ranges[count++] = survey->ranges.items[i];
    Aabb3d zone = AABB3D_EMPTY;
    if (count > 1 && survey_saw_motion(survey)) {
        Heart heart = find_heart(ranges, count);
        if (is_worth_cropping(ranges, count, &heart) ||
            passes(survey->ever, &heart, LEASH_ON_THE_WAY) ||
            passes(survey->latest, &heart, LEASH_AT_THE_END))
            zone = zone_of(ranges, count, &heart);
    }
    free(ranges);
    return zone;
}
