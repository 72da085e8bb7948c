// Random shapes and floors for tests of the narrow phase.
#include "tests/support/colliders.h"

#include "core/geom/tessellate.h"

#define CONE_RADIUS 0.12
#define CONE_HEIGHT 0.28

enum { HULLS = 4 };

const ShapeKind CONVEX_KINDS[7] = {SHAPE_SPHERE, SHAPE_BOX,       SHAPE_CAPSULE, SHAPE_CYLINDER,
                                   SHAPE_CONE,   SHAPE_ELLIPSOID, SHAPE_HULL};

ShapeData *cube_mesh;
ManifoldSet found_manifolds;
static ShapeData *cone, *hulls[HULLS];

void add_quad(Mesh *mesh, Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    uint32_t first = (uint32_t)mesh->points.count;
    const Vec3 corners[] = {a, b, c, d};
    for (int k = 0; k < 4; k++)
        ARRAY_PUSH(mesh->points, corners[k]);
    ARRAY_PUSH(mesh->triangles, (Triangle){{first, first + 1, first + 2}});
    ARRAY_PUSH(mesh->triangles, (Triangle){{first, first + 2, first + 3}});
}

void add_block(Mesh *mesh, Vec3 centre, Vec3 half) {
    for (int face = 0; face < 6; face++) {
        double sign = face % 2 ? -1 : 1;
        Vec3 middle = vec3_add_scaled(centre, vec3_mul(vec3_axis(face / 2), half), sign),
             u = vec3_scale(vec3_mul(vec3_axis((face / 2 + 1) % 3), half), sign),
             v = vec3_mul(vec3_axis((face / 2 + 2) % 3), half);
        add_quad(mesh, vec3_add(middle, vec3_add(u, v)), vec3_sub(middle, vec3_sub(u, v)),
                 vec3_sub(middle, vec3_add(u, v)), vec3_add(middle, vec3_sub(u, v)));
    }
}

Shape collider_random_shape(Random *random, ShapeKind kind) {
    Vec3 half = random_in_box(random, vec3_splat(0.05), vec3_splat(0.2));
    if (kind == SHAPE_CONE || kind == SHAPE_HULL)
        return shape_with_data(
            kind, kind == SHAPE_CONE ? cone : hulls[(int)random_uniform(random, 0, HULLS)]);
    if (SHAPE_TRAITS[kind].is_round)
        half = (Vec3){half.x, kind == SHAPE_CYLINDER ? half.y : half.x, half.x};
    half.y += kind == SHAPE_CAPSULE ? random_uniform(random, 0, 0.2) : 0;
    return (Shape){kind, half};
}

Quat collider_random_orientation(Random *random, int trial) {
    Quat turned = QUAT_IDENTITY;
    for (int k = 0; k < 3; k++)
        turned = quat_mul(turned,
                          quat_from_turns(vec3_axis(k), floor(random_uniform(random, 0, 4)) / 4));
    Vec3 axis = random_direction(random);
    double turns = random_uniform(random, 0, 1);
    return quat_mul(quat_from_turns(axis, turns * (trial % 3 == 2 ? 1 : trial % 3 * 0.01)), turned);
}

double collider_reach(const Collider *collider, Vec3 direction) {
    Vec3 local = quat_unrotate(collider->pose.orientation, direction);
    double extent = collider->shape.kind == SHAPE_CONE
                        ? fmax(0.75 * CONE_HEIGHT * local.y,
                               CONE_RADIUS * hypot(local.x, local.z) - 0.25 * CONE_HEIGHT * local.y)
                        : shape_support(collider->shape, collider->pose.orientation, direction);
    return vec3_dot(collider->pose.position, direction) + extent;
}

double least_gap(const Manifold *manifold) {
    double least = INFINITY;
    for (int k = 0; manifold && k < manifold->count; k++)
        least = fmin(least, manifold->points[k].gap);
    return least;
}

ShapeData *make_floors(Collider *floors) {
    Mesh mesh = {0};
    add_block(&mesh, (Vec3){0, -0.1, 0}, (Vec3){2, 0.1, 2});
    add_block(&mesh, (Vec3){9, -0.1, 0}, vec3_splat(0.1));
    ShapeData *data = shape_data_from_mesh(&mesh, 0, NULL);
    floors[0] = (Collider){{SHAPE_PLANE}, {{0}, QUAT_IDENTITY}};
    floors[1] = (Collider){{SHAPE_BOX, {2, 0.1, 2}}, {{0, -0.1, 0}, QUAT_IDENTITY}};
    floors[2] = (Collider){shape_with_data(SHAPE_MESH, data), {data->centre, QUAT_IDENTITY}};
    return data;
}

void set_lowest(Collider *body, double height) {
    body->pose.position.y += height + collider_reach(body, (Vec3){0, -1, 0});
}

int colliders_set_up(void **unused) {
    Random random = {1};
    Mesh mesh = tessellate_cone(CONE_RADIUS, CONE_HEIGHT);
    cone = shape_data_from_mesh(&mesh, 0, NULL);
    add_block(&mesh, vec3_splat(0), vec3_splat(0.1));
    cube_mesh = shape_data_from_mesh(&mesh, 0, NULL);
    for (size_t i = 0; i < HULLS; i++) {
        Vec3 points[100];
        size_t count = 6 + 10 * i * i;
        for (size_t k = 0; k < count; k++)
            points[k] = vec3_mul(random_direction(&random), (Vec3){0.15, 0.2, 0.12});
        hulls[i] = shape_data_from_points(points, count);
    }
    return 0;
}

int colliders_tear_down(void **unused) {
    shape_data_destroy(cone);
    shape_data_destroy(cube_mesh);
    for (size_t i = 0; i < HULLS; i++)
        shape_data_destroy(hulls[i]);
    manifold_set_free(&found_manifolds);
    return 0;
}

const Manifold *collide_afresh(const Collider *a, const Collider *b, ContactQuery query) {
    collide_manifolds(a, b, query, &(SeparationCache){0}, &found_manifolds);
    return found_manifolds.manifolds.count ? found_manifolds.manifolds.items : NULL;
}
