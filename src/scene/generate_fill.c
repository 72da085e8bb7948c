// Bodies at random places in a region: each is tried at new places until it overlaps nothing.
// A box keeps clear by the ball that holds it.
#include "scene/generators.h"

#include "core/geom/bvh.h"
#include "core/math/random.h"

enum { ATTEMPTS_PER_BODY = 20000, NO_BALL = -1 };

typedef struct {
    Vec3 centre; // in the entry's axes
    double radius;
    int32_t next; // in the same cell
} Ball;

// The fill's own bodies, in cells at least as wide as the largest of them.
typedef struct {
    Vec3 origin;
    double cell;
    int counts[3];
    int32_t *first;
    ARRAY(Ball) balls;
} Cells;

// The bodies that were there before.
typedef struct {
    const Placements *placed;
    Bvh tree;
    Indices planes, near;
} Obstacles;

static Cells cells_create(Aabb3d region, double widest, int bodies) {
    Cells cells = {.origin = region.min, .cell = widest};
    Vec3 extent = vec3_sub(region.max, region.min), counts;
    for (;; cells.cell *= 1.25) {
        counts = vec3_add_scaled(vec3_all(1), extent, 1 / cells.cell);
        if (counts.x * counts.y * counts.z <= 4.0 * bodies + 64)
            break;
    }
    size_t total = 1;
    for (int axis = 0; axis < 3; axis++) {
        cells.counts[axis] = (int)vec3_at(counts, axis);
        total *= (size_t)cells.counts[axis];
    }
    cells.first = memory_new(total, sizeof *cells.first);
    for (size_t i = 0; i < total; i++)
        cells.first[i] = NO_BALL;
    return cells;
}

static int cell_along(const Cells *cells, Vec3 point, int axis, double shift) {
    double position = (vec3_at(vec3_sub(point, cells->origin), axis) + shift) / cells->cell;
    return (int)scalar_clamp(position, 0, cells->counts[axis] - 1);
}

static int32_t *cell_at(const Cells *cells, int x, int y, int z) {
    return &cells->first[(z * cells->counts[1] + y) * cells->counts[0] + x];
}

static bool cells_clear(const Cells *cells, Vec3 centre, double radius) {
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = cell_along(cells, centre, axis, -cells->cell);
        high[axis] = cell_along(cells, centre, axis, cells->cell);
    }
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++)
                for (int32_t i = *cell_at(cells, x, y, z); i != NO_BALL && cells->balls.items;) {
                    const Ball *ball = &cells->balls.items[i];
                    if (vec3_distance(centre, ball->centre) <= radius + ball->radius)
                        return false;
                    i = ball->next;
                }
    return true;
}

static void cells_add(Cells *cells, Vec3 centre, double radius) {
    int32_t *first = cell_at(cells, cell_along(cells, centre, 0, 0),
                             cell_along(cells, centre, 1, 0), cell_along(cells, centre, 2, 0));
    ARRAY_PUSH(cells->balls, (Ball){centre, radius, *first});
    *first = (int32_t)cells->balls.count - 1;
}

static Obstacles obstacles_create(const Placements *placed) {
    Obstacles obstacles = {.placed = placed};
    for (uint32_t i = 0; i < placed->count; i++) {
        const Placement *body = &placed->items[i];
        if (body->shape.kind == SHAPE_PLANE)
            ARRAY_PUSH(obstacles.planes, i);
        else
            ARRAY_PUSH(obstacles.tree.items,
                       (BvhItem){aabb_from_aabb3d(shape_bounds(body->shape, body->pose)), i});
    }
    bvh_build(&obstacles.tree, 4);
    return obstacles;
}

static bool clear_of(const Placements *placed, const Indices *which, Vec3 centre, double radius) {
    for (size_t i = 0; i < which->count; i++) {
        const Placement *body = &placed->items[which->items[i]];
        if (shape_distance(body->shape, pose_body_from_world(body->pose, centre)) <= radius)
            return false;
    }
    return true;
}

static bool obstacles_clear(Obstacles *obstacles, Vec3 centre, double radius) {
    Aabb box = aabb_from_aabb3d(aabb3d_around(centre, vec3_all(radius)));
    bvh_query(&obstacles->tree, &box, &obstacles->near);
    return clear_of(obstacles->placed, &obstacles->planes, centre, radius) &&
           clear_of(obstacles->placed, &obstacles->near, centre, radius);
}

// In the entry's axes.
static bool find_region(const Scene *scene, const BodyDesc *entry, Aabb3d *region, Error *error) {
    const Aabb3d *bounds = scene->physics.bounds;
    if (vec3_is_given(entry->generator->min))
        *region = (Aabb3d){entry->generator->min, entry->generator->max};
    else if (bounds && entry->rotation.degrees == 0)
        *region = (Aabb3d){vec3_sub(bounds->min, entry->position),
                           vec3_sub(bounds->max, entry->position)};
    else
        return FAIL(error, "a fill needs \"min\" and \"max\"; only with physics.bounds, and no "
                           "rotation, may they be left out");
    Vec3 room = vec3_add_scaled(vec3_sub(region->max, region->min), entry_shape(entry).half, -2);
    return vec3_least(room) >= 0 || FAIL(error, "the region is narrower than one body");
}

static bool place_one(const Scene *scene, uint32_t index, Aabb3d region, Random *random,
                      Cells *cells, Obstacles *obstacles, Placements *placed) {
    const BodyDesc *entry = &scene->entries.items[index];
    Shape shape = entry_shape(entry);
    shape.half = vec3_scale(shape.half, random_between(random, entry->generator->smallest, 1));
    double radius = shape_outer_radius(shape);
    Pose pose = entry_pose(entry);
    for (int attempt = 0; attempt < ATTEMPTS_PER_BODY; attempt++) {
        Vec3 offset = random_in_box(random, vec3_add(region.min, shape.half),
                                    vec3_sub(region.max, shape.half));
        if (cells_clear(cells, offset, radius) &&
            obstacles_clear(obstacles, pose_world_from_body(pose, offset), radius)) {
            cells_add(cells, offset, radius);
            placements_add(placed, scene, index, shape, offset);
            placed->items[placed->count - 1].velocity =
                vec3_scale(random_direction(random), entry->generator->speed);
            return true;
        }
    }
    return false;
}

bool generate_fill(const Scene *scene, uint32_t entry, Placements *placed, Error *error) {
    const BodyDesc *group = &scene->entries.items[entry];
    int count = group->generator->count, done = 0;
    Aabb3d region;
    if (!find_region(scene, group, &region, error))
        return false;
    Cells cells = cells_create(region, 2 * shape_outer_radius(entry_shape(group)), count);
    Obstacles obstacles = obstacles_create(placed);
    Random random = {random_mix((uint64_t)group->generator->seed)};
    while (done < count && place_one(scene, entry, region, &random, &cells, &obstacles, placed))
        done++;
    free(cells.first);
    free(cells.balls.items);
    bvh_free(&obstacles.tree);
    free(obstacles.planes.items);
    free(obstacles.near.items);
    return done == count ||
           FAIL(error,
                "found room for only %d of %d bodies without overlap; lower the count or the "
                "size, or enlarge the region (random filling reaches about a third of its volume)",
                done, count);
}
