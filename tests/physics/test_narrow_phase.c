// Convex contact manifolds against brute force: support sampling, signed distance and numerical
// integration.
#include "tests/support/check.h"
#include "tests/support/colliders.h"

static double gap_along(const Collider *a, const Collider *b, Vec3 axis) {
    return -collider_reach(a, axis) - collider_reach(b, vec3_negate(axis));
}

// The signed distance is the widest gap along any axis. This climbs from the best of a sample.
static double sampled_distance(Random *random, const Collider *a, const Collider *b, Vec3 *axis) {
    double best = -INFINITY, step = 1e3;
    *axis = PLANE_NORMAL;
    for (int k = 0; k < 500; k++) {
        Vec3 other = vec3_normalize(vec3_add_scaled(*axis, random_direction(random), step));
        double gap = gap_along(a, b, other);
        *axis = gap > best ? other : *axis;
        best = fmax(best, gap);
        step = k < 100 ? step : fmin(step * 0.98, 0.5);
    }
    return best;
}

static double distance_to(const Collider *collider, Vec3 point) {
    return shape_distance(collider->shape, pose_body_from_world(collider->pose, point));
}

// The closest point lies on both surfaces. The others may lie beside them, where edges are askew.
static void check_points(const Collider *a, const Collider *b, const Manifold *manifold) {
    double cone_facets = a->shape.kind == SHAPE_CONE || b->shape.kind == SHAPE_CONE ? 2e-4 : 0;
    for (const ManifoldPoint *point = manifold->points; point < manifold->points + manifold->count;
         point++) {
        double off_a =
            distance_to(a, vec3_add_scaled(point->position, manifold->normal, -point->gap / 2));
        double off_b =
            distance_to(b, vec3_add_scaled(point->position, manifold->normal, point->gap / 2));
        double rise = point->gap - least_gap(manifold);
        assert_below(point->gap, QUERY.margin + 1e-12);
        assert_below(fmax(fabs(off_a), fabs(off_b)),
                     3 * SLOP + cone_facets + rise + sqrt(rise) / 5);
    }
}

// With next to no slop, no round shape is levelled onto a face that it overhangs.
#define EXACT_QUERY ((ContactQuery){0.05, 0.2, 1e-4 * SLOP})

static void check_convex_pair(Random *random, Collider a, Collider b) {
    Vec3 axis;
    double wanted = random_uniform(random, -1, 1);
    wanted *= wanted < 0 ? 0.004 : 0.04 * wanted * wanted;
    b.pose.position = vec3_scale(random_direction(random), random_uniform(random, 0.1, 0.5));
    double distance = sampled_distance(random, &a, &b, &axis);
    b.pose.position = vec3_add_scaled(b.pose.position, axis, wanted - distance);
    distance = fmax(wanted, sampled_distance(random, &a, &b, &axis));
    if (!collide_afresh(&a, &b, EXACT_QUERY))
        check(found_manifolds.separation > QUERY.margin ||
                  fabs(found_manifolds.separation) < 3 * SLOP,
              "%s and %s have no contact", SHAPE_NAMES[a.shape.kind], SHAPE_NAMES[b.shape.kind]);
    if (!found_manifolds.manifolds.count)
        return;
    assert_int_equal(found_manifolds.manifolds.count, 1);
    Manifold manifold = found_manifolds.manifolds.items[0];
    double gap = gap_along(&a, &b, manifold.normal);
    check(gap > distance - SLOP, "%s and %s: the normal's gap is %g, and another's %g",
          SHAPE_NAMES[a.shape.kind], SHAPE_NAMES[b.shape.kind], gap, distance);
    assert_near(found_manifolds.separation, gap, SLOP);
    assert_near(least_gap(&manifold), gap, SLOP);
    check_points(&a, &b, &manifold);

    const Manifold *other = collide_afresh(&b, &a, EXACT_QUERY);
    assert_near(least_gap(other), gap, SLOP);
    assert_near(gap_along(&b, &a, other->normal), gap, SLOP);
    SeparationCache cache = {float3_from(random_direction(random))};
    for (int pass = 0; pass < 2; pass++) {
        collide_manifolds(&a, &b, EXACT_QUERY, &cache, &found_manifolds);
        assert_int_equal(found_manifolds.manifolds.count, 1);
        assert_near(least_gap(found_manifolds.manifolds.items), least_gap(&manifold), SLOP / 2);
        assert_vec3_near(found_manifolds.manifolds.items->normal, manifold.normal,
                         1e-3 + sqrt(1e-8 / fabs(gap)));
    }
    // Beyond the margin, the bound holds with the cache cold and warm.
    for (int pass = 0; pass < 2 && gap > 2 * SLOP; pass++) {
        collide_manifolds(&a, &b, (ContactQuery){gap / 4, 0, EXACT_QUERY.slop}, &cache,
                          &found_manifolds);
        assert_int_equal(found_manifolds.manifolds.count, 0);
        assert_true(found_manifolds.separation > gap / 4 &&
                    found_manifolds.separation < gap + SLOP);
    }
}

static void convex_pairs_match_support_sampling(void **unused) {
    Random random = {2};
    for (int trial = 0; trial < 49 * 120; trial++) {
        Collider a = {collider_random_shape(&random, CONVEX_KINDS[trial % 7])};
        Collider b = {collider_random_shape(&random, CONVEX_KINDS[trial / 7 % 7])};
        a.pose.orientation = collider_random_orientation(&random, trial / 49);
        b.pose.orientation = collider_random_orientation(&random, trial / 49);
        check_convex_pair(&random, a, b);
    }
}

static void coincident_shapes_get_a_normal(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 49; trial++) {
        Collider a = {collider_random_shape(&random, CONVEX_KINDS[trial % 7]),
                      {{0}, QUAT_IDENTITY}},
                 b = a;
        if (trial % 8)
            b.shape = collider_random_shape(&random, CONVEX_KINDS[trial / 7]);
        const Manifold *manifold = collide_afresh(&a, &b, QUERY);
        assert_non_null(manifold);
        assert_near(vec3_length(manifold->normal), 1, 1e-9);
        assert_near(least_gap(manifold), gap_along(&a, &b, manifold->normal), 1e-3);
    }
}

static void every_shape_touches_a_floor_at_its_lowest_point(void **unused) {
    Random random = {4};
    Collider floors[3];
    ShapeData *data = make_floors(floors);
    for (int trial = 0; trial < 21 * 60; trial++) {
        Collider body = {collider_random_shape(&random, CONVEX_KINDS[trial % 7])};
        body.pose.orientation = collider_random_orientation(&random, trial / 21);
        double gap = random_uniform(&random, -0.003, 0.01);
        set_lowest(&body, gap);
        const Manifold *manifold = collide_afresh(&floors[trial / 7 % 3], &body, QUERY);
        assert_non_null(manifold);
        assert_vec3_near(manifold->normal, PLANE_NORMAL, trial / 7 % 3 == 2 ? 3e-3 : 1e-9);
        assert_near(least_gap(manifold), gap, trial / 7 % 3 == 2 ? SLOP : 0.2 * SLOP);
        check_points(&floors[trial / 7 % 3], &body, manifold);
    }
    shape_data_destroy(data);
}

// A polytope that turns by up to the query's rotation lands on a point of the manifold.
static void manifolds_foresee_rotation(void **unused) {
    Random random = {5};
    Collider floors[3];
    ShapeData *data = make_floors(floors);
    for (int trial = 0; trial < 1200; trial++) {
        Collider body = {trial % 2 ? shape_with_data(SHAPE_MESH, cube_mesh)
                                   : collider_random_shape(&random, SHAPE_BOX)};
        body.pose.orientation = collider_random_orientation(&random, trial / 6);
        set_lowest(&body, 0);
        const Manifold *manifold =
            collide_afresh(&floors[trial / 2 % 3], &body, (ContactQuery){0.2, 0.2, SLOP});
        Vec3 up =
            quat_rotate(quat_from_turns(random_direction(&random), 0.2 / (2 * PI)), PLANE_NORMAL);
        double lowest = INFINITY;
        for (const ManifoldPoint *point = manifold->points;
             point < manifold->points + manifold->count; point++)
            lowest = fmin(lowest, vec3_dot(point->position, up) + up.y * point->gap / 2);
        assert_near(lowest, -collider_reach(&body, vec3_negate(up)), 1e-3);
    }
    shape_data_destroy(data);
}

static void logs_side_by_side_touch_at_both_ends(void **unused) {
    const Shape logs[] = {{SHAPE_CAPSULE, {0.05, 0.25, 0.05}}, {SHAPE_CYLINDER, {0.05, 0.2, 0.05}}};
    for (int trial = 0; trial < 4; trial++) {
        Collider a = {logs[trial % 2], {{0}, QUAT_IDENTITY}},
                 b = {logs[trial / 2], {{0.11, 0.1, 0}, quat_from_turns(vec3_axis(2), 0.005)}};
        const Manifold *manifold = collide_afresh(&a, &b, QUERY);
        assert_int_equal(manifold->count, 2);
        assert_near(fabs(manifold->points[0].position.y - manifold->points[1].position.y), 0.3,
                    0.01);
        assert_near(fabs(manifold->points[0].gap - manifold->points[1].gap), 0.3 * 0.0314, 2e-4);
    }
}

// The mean distance from the centroid of the part of the plane y = 0 that both shapes cover.
static double integrated_twist_arm(const Collider *below, const Collider *above) {
    enum { CELLS = 120 };
    Vec3 centroid = {0};
    double arm = 0;
    for (int pass = 0; pass < 2; pass++) {
        Vec3 sum = {0};
        double count = 0;
        for (int i = 0; i < CELLS * CELLS; i++) {
            Vec3 point = {0.6 * fmod(i * 0.7548776662466927, 1) - 0.3, 0,
                          0.6 * fmod(i * 0.5698402909980532, 1) - 0.3};
            if (distance_to(below, vec3_add(point, (Vec3){0, -1e-4, 0})) > 0 ||
                distance_to(above, vec3_add(point, (Vec3){0, 1e-4, 0})) > 0)
                continue;
            sum = vec3_add(sum, point);
            arm += pass * vec3_distance(point, centroid);
            count++;
        }
        centroid = vec3_scale(sum, 1 / count);
        arm /= count;
    }
    return arm;
}

static double twist_arm(const Manifold *manifold) {
    Vec3 mean = {0};
    double square = 0;
    for (int k = 0; k < manifold->count; k++)
        mean = vec3_add_scaled(mean, manifold->points[k].position, 1.0 / manifold->count);
    for (int k = 0; k < manifold->count; k++)
        square += pow(vec3_distance(manifold->points[k].position, mean), 2) / manifold->count;
    return manifold->twist_ratio * sqrt(square);
}

static void twist_ratios_match_numerical_integration(void **unused) {
    Random random = {6};
    Collider floors[3];
    ShapeData *data = make_floors(floors);
    for (int trial = 0; trial < 90; trial++) {
        Collider pair[2];
        for (int k = 0; k < 2; k++) {
            int kind = (k ? trial : trial / 3) % 3;
            pair[k].shape = kind == 2
                                ? shape_with_data(SHAPE_MESH, cube_mesh)
                                : collider_random_shape(&random, kind ? SHAPE_CYLINDER : SHAPE_BOX);
            pair[k].pose.position = random_in_box(&random, vec3_splat(-0.03), vec3_splat(0.03));
            pair[k].pose.position.y = (2 * k - 1) * pair[k].shape.half.y;
            pair[k].pose.orientation = quat_from_turns(PLANE_NORMAL, random_uniform(&random, 0, 1));
        }
        pair[0] = trial < 18 ? floors[trial / 3 % 3] : pair[0];
        double expected = integrated_twist_arm(&pair[0], &pair[1]);
        const Manifold *manifold = collide_afresh(&pair[0], &pair[1], QUERY);
        check(fabs(twist_arm(manifold) / expected - 1) < 0.015, "trial %d: %g for %g", trial,
              twist_arm(manifold), expected);
    }
    shape_data_destroy(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convex_pairs_match_support_sampling),
        cmocka_unit_test(coincident_shapes_get_a_normal),
        cmocka_unit_test(every_shape_touches_a_floor_at_its_lowest_point),
        cmocka_unit_test(manifolds_foresee_rotation),
        cmocka_unit_test(logs_side_by_side_touch_at_both_ends),
        cmocka_unit_test(twist_ratios_match_numerical_integration),
    };
    return cmocka_run_group_tests(tests, colliders_set_up, colliders_tear_down);
}
