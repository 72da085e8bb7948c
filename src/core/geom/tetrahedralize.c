// Tetrahedral meshing: a sphere or a stout ellipsoid from the twenty wedges of an icosahedron, any
// other shape from a voxel grid.
#include "core/geom/tet_mesh.h"

#include "core/geom/shape_data.h"

// A cube that a shape only grazes still gets this fraction of a full one's mass and stiffness.
#define MIN_FILL 0.08

// An ellipsoid whose axes differ by more would stretch a sphere's tets into slivers.
#define MAX_STRETCH 4

enum { SAMPLES_PER_SIDE = 4, MAX_GRID_SPARSITY = 40 };

static void add_tet(TetMesh *tet_mesh, Tet tet, double fill) {
    double volume = mat3_determinant(tet_edges(tet_mesh->nodes.items, tet)) / 6;
    if (volume < 0)
        tet = (Tet){{tet.at[1], tet.at[0], tet.at[2], tet.at[3]}};
    ARRAY_PUSH(tet_mesh->tets, tet);
    ARRAY_PUSH(tet_mesh->volumes, fill * fabs(volume));
}

// Maps grid slots to node indices, counted from 1; 0 for a slot not yet used.
typedef struct {
    TetMesh *tet_mesh;
    uint32_t *indices;
} NodeMap;

static uint32_t node_at(NodeMap *node_map, size_t slot, Vec3 point) {
    if (!node_map->indices[slot])
        node_map->indices[slot] = (uint32_t)ARRAY_PUSH(node_map->tet_mesh->nodes, point) + 1;
    return node_map->indices[slot] - 1;
}

typedef struct {
    NodeMap node_map;
    Vec3 corners[12];
    double radius;
    int shells;
} SphereMesher;

// The wedge's corners are in ascending order, and `steps` count toward each. Neighbouring wedges
// give a node on their shared side the same slot.
static uint32_t sphere_node(SphereMesher *sphere, const int wedge[3], const int steps[3]) {
    Vec3 direction = {0};
    size_t slot = 0;
    for (int k = 0; k < 3; k++) {
        direction = vec3_add_scaled(direction, sphere->corners[wedge[k]], steps[k]);
        if (steps[k])
            slot = (slot * 12 + (size_t)wedge[k]) * (size_t)(sphere->shells + 1) + (size_t)steps[k];
    }
    double radius = sphere->radius * (steps[0] + steps[1] + steps[2]) / sphere->shells;
    return node_at(&sphere->node_map, slot, vec3_scale(vec3_normalize(direction), radius));
}

// Freudenthal's subdivision: each tet is a walk of three unit steps, in one of six orders, that
// keeps to shells >= x >= y >= z >= 0.
static void fill_wedge(SphereMesher *sphere, const int wedge[3]) {
    static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                     {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    int n = sphere->shells;
    for (int index = 0; index < 6 * n * n * n; index++) {
        int at[3] = {index / 6 % n, index / 6 / n % n, index / 6 / n / n}, steps[4][3];
        bool inside = true;
        for (int k = 0; k < 4; k++) {
            if (k)
                at[orders[index % 6][k - 1]]++;
            memcpy(steps[k], (int[]){at[0] - at[1], at[1] - at[2], at[2]}, sizeof steps[k]);
            inside &= at[0] >= at[1] && at[1] >= at[2];
        }
        if (!inside)
            continue;
        Tet tet;
        for (int k = 0; k < 4; k++)
            tet.at[k] = sphere_node(sphere, wedge, steps[k]);
        add_tet(sphere->node_map.tet_mesh, tet, 1);
    }
}

// A corner points straight down, so that a ball set on the ground touches it.
static void fill_sphere(TetMesh *tet_mesh, double radius, int resolution) {
    SphereMesher sphere = {
        .radius = radius, .shells = (2 * resolution + 2) / 3, .corners = {{0, -1, 0}, {0, 1, 0}}};
    for (int k = 0; k < 10; k++) {
        SinCos angle = scalar_sin_cos_turns(k / 10.0);
        sphere.corners[2 + k] =
            vec3_normalize((Vec3){2 * angle.cos, k % 2 ? 1 : -1, 2 * angle.sin});
    }
    size_t side = 12 * (size_t)(sphere.shells + 1);
    sphere.node_map = (NodeMap){tet_mesh, memory_new(side * side * side, sizeof(uint32_t))};
    const Vec3 *c = sphere.corners;
    for (int i = 0; i < 12; i++)
        for (int j = i + 1; j < 12; j++)
            for (int k = j + 1; k < 12; k++)
                if (vec3_dot(c[i], c[j]) > 0 && vec3_dot(c[j], c[k]) > 0 &&
                    vec3_dot(c[k], c[i]) > 0)
                    fill_wedge(&sphere, (int[]){i, j, k});
    free(sphere.node_map.indices);
    tet_mesh->spacing = radius / sphere.shells;
}

static void fill_ellipsoid(TetMesh *tet_mesh, Vec3 half, int resolution) {
    fill_sphere(tet_mesh, 1, resolution);
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        tet_mesh->nodes.items[i] = vec3_mul(tet_mesh->nodes.items[i], half);
    tet_mesh->spacing *= vec3_min_component(half);
}

static bool is_inside(Shape shape, Vec3 point) {
    return shape.shape_data ? trimesh_contains(&shape.shape_data->surface,
                                               vec3_scale(point, 1 / shape_data_scale(shape)))
                            : shape_distance(shape, point) < 0;
}

// The fraction of a cube that the shape fills; 0 if the cube is not needed.
static double fill_fraction(Shape shape, Vec3 centre, Vec3 size) {
    double distance = shape_distance(shape, centre);
    if (shape.kind == SHAPE_BOX || fabs(distance) > vec3_length(size) / 2)
        return distance < 0;
    int inside = 0, n = SAMPLES_PER_SIDE;
    for (int k = 0; k < n * n * n; k++) {
        int x = k % n, y = k / n % n, z = k / n / n;
        Vec3 offset =
            vec3_sub(vec3_scale((Vec3){x + 0.5, y + 0.5, z + 0.5}, 1.0 / n), vec3_splat(0.5));
        inside += is_inside(shape, vec3_add(centre, vec3_mul(offset, size)));
    }
    return inside || distance < 0.45 * vec3_max_component(size)
               ? scalar_max((double)inside / (n * n * n), MIN_FILL)
               : 0;
}

// Even, which makes the pattern the same in a mirror. A thin shape has two layers however thin they
// are, so its cubes are widened until there are not too many.
static Vec3 grid_size(Shape shape, Vec3 extent, int resolution) {
    double target = resolution * resolution * resolution;
    double used_fraction = shape_volume(shape) / (extent.x * extent.y * extent.z);
    for (double side = scalar_pow(shape_volume(shape) / target, 1.0 / 3);; side *= 1.05) {
        Vec3 pairs = vec3_add_scaled(vec3_splat(0.5), extent, 0.5 / side);
        Vec3 counts = vec3_scale(
            vec3_max((Vec3){floor(pairs.x), floor(pairs.y), floor(pairs.z)}, vec3_splat(1)), 2);
        double all = counts.x * counts.y * counts.z;
        if (all * used_fraction <= 1.5 * target && all <= MAX_GRID_SPARSITY * target)
            return counts;
    }
}

// Five tets to a cube, mirrored from each cube to the next so that their faces match.
static void fill_with_cubes(TetMesh *tet_mesh, Shape shape, int resolution) {
    static const int corners[5][4] = {
        {0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}};
    Aabb3d bounds = shape_bounds(shape, (Pose){.orientation = QUAT_IDENTITY});
    Vec3 extent = vec3_sub(bounds.max, bounds.min), counts = grid_size(shape, extent, resolution);
    Vec3 size = vec3_div(extent, counts);
    int nx = (int)counts.x, ny = (int)counts.y, nz = (int)counts.z;
    NodeMap node_map = {tet_mesh, memory_new((size_t)(nx + 1) * (size_t)(ny + 1) * (size_t)(nz + 1),
                                             sizeof(uint32_t))};
    for (int cube = 0; cube < nx * ny * nz; cube++) {
        int x = cube % nx, y = cube / nx % ny, z = cube / nx / ny;
        Vec3 centre = vec3_add(bounds.min, vec3_mul((Vec3){x + 0.5, y + 0.5, z + 0.5}, size));
        double fill = fill_fraction(shape, centre, size);
        for (int i = 0; i < 5 && fill > 0; i++) {
            Tet tet;
            for (int k = 0; k < 4; k++) {
                int corner = corners[i][k] ^ (x + y + z) % 2;
                int cx = x + (corner & 1), cy = y + (corner >> 1 & 1), cz = z + (corner >> 2);
                int slot = (cz * (ny + 1) + cy) * (nx + 1) + cx;
                tet.at[k] = node_at(&node_map, (size_t)slot,
                                    vec3_add(bounds.min, vec3_mul((Vec3){cx, cy, cz}, size)));
            }
            add_tet(tet_mesh, tet, fill);
        }
    }
    free(node_map.indices);
    tet_mesh->spacing = vec3_min_component(size);
}

TetMesh tetrahedralize(Shape shape, int resolution) {
    bool is_stout = shape.kind == SHAPE_ELLIPSOID &&
                    vec3_max_component(shape.half) <= MAX_STRETCH * vec3_min_component(shape.half);
    TetMesh tet_mesh = {.is_flush =
                            is_stout || shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_BOX};
    if (shape.kind == SHAPE_SPHERE)
        fill_sphere(&tet_mesh, shape_radius(shape), resolution);
    else if (is_stout)
        fill_ellipsoid(&tet_mesh, shape.half, resolution);
    else
        fill_with_cubes(&tet_mesh, shape, resolution);
    double total = 0;
    for (size_t i = 0; i < tet_mesh.volumes.count; i++)
        total += tet_mesh.volumes.items[i];
    for (size_t i = 0; i < tet_mesh.volumes.count; i++)
        tet_mesh.volumes.items[i] *= shape_volume(shape) / total;
    return tet_mesh;
}
