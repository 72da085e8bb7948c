// Fills a region by rejection sampling (random sequential addition). Overlaps are tested with
// bounding spheres: in a uniform grid for the fill's own bodies, and in a BVH for earlier ones.
#include "scene/build/generators.h"

#include "core/geom/bvh.h"
#include "core/math/random.h"

enum { MAX_ATTEMPTS = 20000, NO_SPHERE = -1 };

typedef struct {
    Vec3 centre; // in the group's frame
    double radius;
    int32_t next; // in the same cell
} FillSphere;

// The fill's own bodies, in cells at least as wide as the largest of them.
typedef struct {
    Vec3 origin;
    double cell_size;
    int counts[3];
    int32_t *heads;
    ARRAY(FillSphere) spheres;
} UniformGrid;

// The bodies that were there before.
typedef struct {
    const Placements *placed;
    Bvh tree;
    Indices planes, candidates;
} Obstacles;

static UniformGrid grid_create(Aabb3d region, double max_diameter, int bodies) {
    UniformGrid grid = {.origin = region.min, .cell_size = max_diameter};
    Vec3 extent = vec3_sub(region.max, region.min), counts;
    for (;; grid.cell_size *= 1.25) {
        counts = vec3_add_scaled(vec3_splat(1), extent, 1 / grid.cell_size);
        if (counts.x * counts.y * counts.z <= 4.0 * bodies + 64)
            break;
    }
    size_t total = 1;
    for (int axis = 0; axis < 3; axis++) {
        grid.counts[axis] = (int)vec3_at(counts, axis);
        total *= (size_t)grid.counts[axis];
    }
    grid.heads = memory_new(total, sizeof *grid.heads);
    for (size_t i = 0; i < total; i++)
        grid.heads[i] = NO_SPHERE;
    return grid;
}

static int cell_coordinate(const UniformGrid *grid, Vec3 point, int axis, double shift) {
    double position = (vec3_at(vec3_sub(point, grid->origin), axis) + shift) / grid->cell_size;
    return (int)scalar_clamp(position, 0, grid->counts[axis] - 1);
}

static int32_t *cell_at(const UniformGrid *grid, int x, int y, int z) {
    return &grid->heads[(z * grid->counts[1] + y) * grid->counts[0] + x];
}

static bool grid_is_clear(const UniformGrid *grid, Vec3 centre, double radius) {
    int low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = cell_coordinate(grid, centre, axis, -grid->cell_size);
        high[axis] = cell_coordinate(grid, centre, axis, grid->cell_size);
    }
    for (int z = low[2]; z <= high[2]; z++)
        for (int y = low[1]; y <= high[1]; y++)
            for (int x = low[0]; x <= high[0]; x++)
                for (int32_t i = *cell_at(grid, x, y, z); i != NO_SPHERE && grid->spheres.items;) {
                    const FillSphere *sphere = &grid->spheres.items[i];
                    if (vec3_distance(centre, sphere->centre) <= radius + sphere->radius)
                        return false;
                    i = sphere->next;
                }
    return true;
}

static void grid_insert(UniformGrid *grid, Vec3 centre, double radius) {
    int32_t *heads =
        cell_at(grid, cell_coordinate(grid, centre, 0, 0), cell_coordinate(grid, centre, 1, 0),
                cell_coordinate(grid, centre, 2, 0));
    ARRAY_PUSH(grid->spheres, (FillSphere){centre, radius, *heads});
    *heads = (int32_t)grid->spheres.count - 1;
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

static bool is_clear_of(const Placements *placed, const Indices *indices, Vec3 centre,
                        double radius) {
    for (size_t i = 0; i < indices->count; i++) {
        const Placement *body = &placed->items[indices->items[i]];
        if (shape_distance(body->shape, pose_body_from_world(body->pose, centre)) <= radius)
            return false;
    }
    return true;
}

static bool obstacles_are_clear(Obstacles *obstacles, Vec3 centre, double radius) {
    Aabb box = aabb_from_aabb3d(aabb3d_around(centre, vec3_splat(radius)));
    bvh_query(&obstacles->tree, &box, &obstacles->candidates);
    return is_clear_of(obstacles->placed, &obstacles->planes, centre, radius) &&
           is_clear_of(obstacles->placed, &obstacles->candidates, centre, radius);
}

// In the group's frame.
static bool find_region(const Scene *scene, const BodyDesc *desc, Aabb3d *region, Error *error) {
    const Aabb3d *bounds = scene->physics.bounds;
    if (vec3_is_given(desc->generator->min))
        *region = (Aabb3d){desc->generator->min, desc->generator->max};
    else if (bounds && desc->rotation.degrees == 0)
        *region =
            (Aabb3d){vec3_sub(bounds->min, desc->position), vec3_sub(bounds->max, desc->position)};
    else
        return FAIL(error, "a fill needs \"min\" and \"max\"; only with physics.bounds, and no "
                           "rotation, may they be left out");
    Vec3 slack =
        vec3_add_scaled(vec3_sub(region->max, region->min), body_desc_shape(desc).half, -2);
    return vec3_min_component(slack) >= 0 || FAIL(error, "the region is narrower than one body");
}

static bool place_one(const Scene *scene, uint32_t index, Aabb3d region, Random *random,
                      UniformGrid *grid, Obstacles *obstacles, Placements *placed) {
    const BodyDesc *desc = &scene->body_descs.items[index];
    Shape shape = body_desc_shape(desc);
    shape.half = vec3_scale(shape.half, random_uniform(random, desc->generator->smallest, 1));
    double radius = shape_bounding_radius(shape);
    Pose pose = body_desc_pose(desc);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        Vec3 offset = random_in_box(random, vec3_add(region.min, shape.half),
                                    vec3_sub(region.max, shape.half));
        if (grid_is_clear(grid, offset, radius) &&
            obstacles_are_clear(obstacles, pose_world_from_body(pose, offset), radius)) {
            grid_insert(grid, offset, radius);
            placements_add(placed, scene, index, shape, offset);
            placed->items[placed->count - 1].velocity =
                vec3_scale(random_direction(random), desc->generator->speed);
            return true;
        }
    }
    return false;
}

bool generate_fill(const Scene *scene, uint32_t desc_index, Placements *placed, Error *error) {
    const BodyDesc *group = &scene->body_descs.items[desc_index];
    int count = group->generator->count, done = 0;
    Aabb3d region;
    if (!find_region(scene, group, &region, error))
        return false;
    UniformGrid grid =
        grid_create(region, 2 * shape_bounding_radius(body_desc_shape(group)), count);
    Obstacles obstacles = obstacles_create(placed);
    Random random = {random_mix((uint64_t)group->generator->seed)};
    while (done < count && place_one(scene, desc_index, region, &random, &grid, &obstacles, placed))
        done++;
    free(grid.heads);
    free(grid.spheres.items);
    bvh_free(&obstacles.tree);
    free(obstacles.planes.items);
    free(obstacles.candidates.items);
    return done == count ||
           FAIL(error,
                "found room for only %d of %d bodies without overlap; lower the count or the "
                "size, or enlarge the region (random filling reaches about a third of its volume)",
                done, count);
}
