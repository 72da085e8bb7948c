// Contacts of meshes and compounds: seams, smooth surfaces, and an exhaustive search.
#include "physics/collide/convex.h"
#include "tests/support/check.h"
#include "tests/support/colliders.h"

// A body slides along x over a seam at the origin. It must have support at its true height, and
// nothing that opposes it.
static void check_seam(const Collider *tiles, int count, Collider body, double height) {
    bool is_flat = body.shape.kind != SHAPE_SPHERE;
    set_lowest(&body, height);
    for (int step = -400; step <= 400; step++) {
        body.pose.position.x = step * fabs(step * 1e-6);
        double least = INFINITY;
        for (int k = 0; k < count; k++) {
            collide_afresh(&tiles[k], &body, QUERY);
            for (size_t i = 0; i < found_manifolds.manifolds.count; i++) {
                double gap = least_gap(&found_manifolds.manifolds.items[i]);
                least = fmin(least, gap);
                if (is_flat || count == 1 || gap < height + SLOP)
                    assert_vec3_near(found_manifolds.manifolds.items[i].normal, PLANE_NORMAL, 1e-4);
            }
        }
        assert_near(least, height, 0.1 * SLOP);
    }
}

static void flush_solids_have_no_seam(void **unused) {
    const Shape bodies[] = {{SHAPE_BOX, {0.1, 0.02, 0.1}},
                            {SHAPE_CYLINDER, {0.1, 0.02, 0.1}},
                            shape_with_data(SHAPE_MESH, cube_mesh),
                            shape_sphere(0.05)};
    for (int trial = 0; trial < 24; trial++) {
        // The two blocks share vertices or not, and a third keeps the mesh from being convex.
        Vec3 half = {0.5, 0.1, 0.5}, other = trial / 4 % 2 ? (Vec3){0.5, 0.2, 0.7} : half;
        Mesh mesh = {0};
        add_block(&mesh, (Vec3){-0.5, -half.y, 0}, half);
        add_block(&mesh, (Vec3){0.5, -other.y, 0}, other);
        add_block(&mesh, (Vec3){3, 0, 0}, half);
        ShapeData *data = shape_data_from_mesh(&mesh, 0, NULL);
        Shape tile = {SHAPE_BOX, half};
        if (trial / 4 % 2)
            tile = (Shape){SHAPE_MESH, vec3_splat(0.5), cube_mesh};
        const Collider tiles[] = {
            {tile, {{-0.5, -tile.half.y, 0}, QUAT_IDENTITY}},
            {tile, {{0.5, -tile.half.y, 0}, QUAT_IDENTITY}},
            {shape_with_data(SHAPE_MESH, data), {data->centre, QUAT_IDENTITY}}};
        Collider body = {bodies[trial % 4], {{0}, quat_from_turns(PLANE_NORMAL, trial % 3 * 0.04)}};
        int height = trial / 8 - 1;
        check_seam(tiles, 2, body, height * SLOP);
        check_seam(tiles + 2, 1, body, height * SLOP);
        shape_data_destroy(data);
    }
}

static void a_compound_has_a_manifold_for_each_part(void **unused) {
    const Part parts[] = {{shape_sphere(0.1), {{-0.5, 0, 0}, QUAT_IDENTITY}, 1},
                          {shape_sphere(0.1), {{0, 0.5, 0}, QUAT_IDENTITY}, 1},
                          {{SHAPE_BOX, {0.1, 0.1, 0.1}}, {{0.5, 0, 0}, QUAT_IDENTITY}, 1}};
    ShapeData *data = shape_data_from_parts(parts, 3);
    Collider floors[3], body = {shape_with_data(SHAPE_COMPOUND, data), {{0}, QUAT_IDENTITY}};
    ShapeData *floor = make_floors(floors);
    for (int k = 0; k < 3; k++) {
        set_lowest(&body, 0.01);
        const Manifold *manifolds = collide_afresh(&floors[k], &body, QUERY);
        assert_int_equal(found_manifolds.manifolds.count, 2);
        assert_near(found_manifolds.separation, 0.01, 1e-6);
        for (unsigned i = 0; i < 2; i++) {
            assert_vec3_near(manifolds[i].normal, PLANE_NORMAL, 1e-6);
            assert_true(manifolds[i].part_a == 0 && manifolds[i].part_b == 2 * i);
            assert_int_equal(manifolds[i].count, i ? 4 : 1);
        }
        set_lowest(&body, 0.3);
        assert_null(collide_afresh(&body, &floors[k], QUERY));
        assert_true(found_manifolds.separation > QUERY.margin &&
                    found_manifolds.separation < 0.3 + 1e-9);
    }
    shape_data_destroy(data);
    shape_data_destroy(floor);
}

static Vec3 on_bowl(int ring, int side) {
    return (Vec3){sin(ring * PI / 48) * cos(side * PI / 24), -cos(ring * PI / 48),
                  sin(ring * PI / 48) * sin(side * PI / 24)};
}

static Vec3 on_torus(int ring, int side) {
    double radius = 0.25 + 0.08 * cos(side % 6 * PI / 3);
    return (Vec3){radius * cos(ring % 8 * PI / 4), 0.08 * sin(side % 6 * PI / 3),
                  radius * sin(ring % 8 * PI / 4)};
}

// Whole, it is closed. Part of it is a sheet.
static ShapeData *make_torus(int quads) {
    Mesh mesh = {0};
    for (int k = 0; k < quads; k++)
        add_quad(&mesh, on_torus(k % 8, k / 8), on_torus(k % 8, k / 8 + 1),
                 on_torus(k % 8 + 1, k / 8 + 1), on_torus(k % 8 + 1, k / 8));
    return shape_data_from_mesh(&mesh, 0.002, NULL);
}

static size_t count_pieces(const Collider *collider) {
    return shape_is_convex(&collider->shape)
               ? 1
               : collider->shape.shape_data->surface.mesh.triangles.count;
}

static Convex piece_of(const Collider *collider, size_t index) {
    Convex convex = {CONVEX_TRIANGLE, .size = 0.1};
    if (shape_is_convex(&collider->shape)) {
        convex_from_collider(collider, &convex);
        return convex;
    }
    const TriMesh *surface = &collider->shape.shape_data->surface;
    convex.radius = surface->skin;
    for (int k = 0; k < 3; k++)
        convex.centre = convex.facet.at[k] = pose_world_from_body(
            collider->pose, trimesh_core(surface)[surface->mesh.triangles.items[index].at[k]]);
    return convex;
}

// Over every pair of convex pieces, with no culling or adjacency.
static double exhaustive_distance(const Collider *a, const Collider *b, Vec3 *normal) {
    double least = INFINITY;
    for (size_t i = 0; i < count_pieces(a); i++) {
        Convex first = piece_of(a, i);
        for (size_t k = 0; k < count_pieces(b); k++) {
            Convex second = piece_of(b, k);
            double radii = first.radius + second.radius;
            Separation closest = convex_separation(&first, &second, least + radii, vec3_splat(0));
            *normal = closest.distance - radii < least ? closest.normal : *normal;
            least = fmin(least, closest.distance - radii);
        }
    }
    return least;
}

static void meshes_match_an_exhaustive_search(void **unused) {
    Random random = {7};
    ShapeData *meshes[] = {make_torus(48), make_torus(24)};
    for (int trial = 0; trial < 18 * 10; trial++) {
        int kind = trial / 2 % 9;
        Collider a = {shape_with_data(SHAPE_MESH, meshes[trial % 2]),
                      {{0}, collider_random_orientation(&random, trial / 18)}};
        Collider b = {kind < 7 ? collider_random_shape(&random, CONVEX_KINDS[kind])
                               : shape_with_data(SHAPE_MESH, meshes[kind - 7])};
        b.pose.orientation = collider_random_orientation(&random, trial / 18);
        b.pose.position = random_direction(&random);
        double wanted = random_uniform(&random, -4e-4, 4e-3), distance = 0;
        Vec3 normal = {0};
        for (int step = 0; step < 3; step++) {
            b.pose.position = vec3_add_scaled(b.pose.position, normal, wanted - distance);
            distance = exhaustive_distance(&a, &b, &normal);
        }
        collide_afresh(trial % 4 < 2 ? &a : &b, trial % 4 < 2 ? &b : &a, QUERY);
        const Manifold *deepest = found_manifolds.manifolds.items;
        assert_true(found_manifolds.manifolds.count > 0);
        assert_near(found_manifolds.separation, least_gap(deepest), SLOP);
        assert_below(found_manifolds.separation, distance + 2 * SLOP);
        // A speculative point beyond a concave edge may claim less room, but no overlap.
        assert_below(fmin(distance, 0) - 2 * SLOP, found_manifolds.separation);
        if (found_manifolds.separation > distance - 2 * SLOP)
            assert_below(0.95, vec3_dot(deepest->normal, normal) * (trial % 4 < 2 ? 1 : -1));
    }
    shape_data_destroy(meshes[0]);
    shape_data_destroy(meshes[1]);
}

// RATTLE, which conserves energy if the normal is the gap's gradient.
static void a_ball_keeps_its_swing_in_a_smooth_bowl(void **unused) {
    Mesh mesh = {0};
    for (int k = 0; k < 24 * 48; k++)
        add_quad(&mesh, on_bowl(k / 48, k % 48), on_bowl(k / 48 + 1, k % 48),
                 on_bowl(k / 48 + 1, (k + 1) % 48), on_bowl(k / 48, (k + 1) % 48));
    ShapeData *data = shape_data_from_mesh(&mesh, 0.001, NULL);
    Collider bowl = {shape_with_data(SHAPE_MESH, data), {data->centre, QUAT_IDENTITY}};
    for (int trial = 0; trial < 3; trial++) {
        Collider ball = {shape_sphere(0.05), {{0.7975, -0.5153, 0}, QUAT_IDENTITY}};
        Vec3 *position = &ball.pose.position, velocity = {0, 0, 0.3 * trial * trial},
             normal = vec3_normalize(vec3_negate(*position));
        double step = 1.0 / 240, start = 9.81 * position->y + vec3_dot(velocity, velocity) / 2;
        for (int k = 0; k < 2400; k++) {
            velocity.y -= 9.81 * step / 2;
            *position = vec3_add_scaled(*position, velocity, step);
            double lift = -least_gap(collide_afresh(&bowl, &ball, QUERY));
            *position = vec3_add_scaled(*position, normal, lift);
            velocity = vec3_add_scaled(velocity, normal, k ? lift / step : 0);
            const Manifold *manifold = collide_afresh(&bowl, &ball, QUERY);
            assert_true(found_manifolds.manifolds.count == 1 && manifold->count == 1);
            normal = manifold->normal;
            assert_vec3_near(normal, vec3_normalize(vec3_negate(*position)), 1e-3);
            assert_near(vec3_length(*position), 0.9495, 5e-5);
            velocity.y -= 9.81 * step / 2;
            velocity = vec3_reject(velocity, normal);
        }
        double end = 9.81 * position->y + vec3_dot(velocity, velocity) / 2;

        assert_near((end - start) / (start + 9.81 * 0.9495), 0, 1e-3);
    }
    shape_data_destroy(data);
}

// The two are shaded as one curve, but that would be centimetres from either.
static void a_floor_that_meets_a_gentle_ramp_stays_flat(void **unused) {
    Mesh mesh = {0};
    add_quad(&mesh, (Vec3){-1, 0, 1}, (Vec3){1, 0, 1}, (Vec3){1, 0, -1}, (Vec3){-1, 0, -1});
    add_quad(&mesh, (Vec3){1, 0, 1}, (Vec3){3, 0.7, 1}, (Vec3){3, 0.7, -1}, (Vec3){1, 0, -1});
    ShapeData *data = shape_data_from_mesh(&mesh, 0.002, NULL);
    Collider floor = {shape_with_data(SHAPE_MESH, data), {data->centre, QUAT_IDENTITY}},
             ball = {shape_sphere(0.05), {{0.5, 0.051, 0}, QUAT_IDENTITY}};
    const Manifold *manifold = collide_afresh(&floor, &ball, QUERY);
    assert_vec3_near(manifold->normal, PLANE_NORMAL, 1e-9);
    assert_near(least_gap(manifold), 0, 1e-9);
    shape_data_destroy(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flush_solids_have_no_seam),
        cmocka_unit_test(a_compound_has_a_manifold_for_each_part),
        cmocka_unit_test(meshes_match_an_exhaustive_search),
        cmocka_unit_test(a_ball_keeps_its_swing_in_a_smooth_bowl),
        cmocka_unit_test(a_floor_that_meets_a_gentle_ramp_stays_flat),
    };
    return cmocka_run_group_tests(tests, colliders_set_up, colliders_tear_down);
}
