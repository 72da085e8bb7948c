// Properties of the mathematics, the shapes and the collision code, on seeded random cases.
#include "core/geom/box.h"
#include "core/geom/plane.h"
#include "core/geom/sphere.h"
#include "core/math/random.h"
#include "physics/collide/broad_phase.h"
#include "tests/support/check.h"

static const ShapeKind BASIC_KINDS[3] = {SHAPE_SPHERE, SHAPE_BOX, SHAPE_PLANE};
static const ShapeKind ANALYTIC_KINDS[5] = {SHAPE_SPHERE, SHAPE_BOX, SHAPE_PLANE, SHAPE_CAPSULE,
                                            SHAPE_CYLINDER};

static Quat random_orientation(Random *random) {
    Vec3 axis = random_direction(random);
    return quat_from_turns(axis, random_uniform(random, 0, 1));
}

static Shape random_shape(Random *random, ShapeKind kind) {
    Vec3 half = random_in_box(random, vec3_splat(0.1), vec3_splat(1));
    if (kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER)
        return (Shape){kind, {half.x, half.y + (kind == SHAPE_CAPSULE ? half.x : 0), half.x}};
    return kind == SHAPE_SPHERE ? shape_sphere(half.x)
                                : (Shape){kind, vec3_scale(half, kind == SHAPE_BOX)};
}

static void elementary_functions_match_the_c_library(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 10000; trial++) {
        double turns = random_uniform(&random, -3, 3), base = random_uniform(&random, 0, 9);
        assert_near(scalar_sin_cos_turns(turns).sin, sin(2 * PI * turns), 1e-14);
        assert_near(scalar_sin_cos_turns(turns).cos, cos(2 * PI * turns), 1e-14);
        assert_near(scalar_pow(base, turns) / pow(base, turns), 1, 1e-14);
    }
}

static void quarter_turns_leave_exact_zeros(void **unused) {
    for (int axis = 0; axis < 3; axis++) {
        for (int quarters = -5; quarters <= 5; quarters++) {
            Quat turn = quat_from_turns(vec3_axis(axis), quarters / 4.0);
            Mat3 matrix = quat_to_mat3(turn);
            for (int k = 0; k < 3; k++) {
                Vec3 turned = quat_rotate(turn, vec3_axis(k)), column = matrix.column[k];
                assert_int_equal((turned.x != 0) + (turned.y != 0) + (turned.z != 0), 1);
                assert_int_equal((column.x != 0) + (column.y != 0) + (column.z != 0), 1);
                assert_vec3_near(turned, column, 1e-15);
            }
        }
    }
    Vec3 turned = quat_rotate(quat_from_turns(vec3_axis(2), 0.25), vec3_axis(0));
    assert_vec3_near(turned, vec3_axis(1), 1e-15); // right-handed
}

static double first_hit(Shape shape, Vec3 origin, Vec3 direction) {
    if (shape.kind == SHAPE_PLANE)
        return plane_first_hit(origin, direction, PLANE_NORMAL);
    return span_first_hit(shape.kind == SHAPE_BOX ? box_span(origin, direction, shape.half)
                                                  : sphere_span(origin, direction, shape.half.x));
}

static void rays_first_hit_where_the_distance_is_zero(void **unused) {
    Random random = {2};
    int hits = 0;
    for (int trial = 0; trial < 9000; trial++) {
        Shape shape = random_shape(&random, BASIC_KINDS[trial % 3]);
        Vec3 origin = random_in_box(&random, vec3_splat(-1.5), vec3_splat(1.5));
        Vec3 direction = trial % 5 ? random_direction(&random) : vec3_axis(trial / 5 % 3);
        double t = first_hit(shape, origin, direction), side = shape_distance(shape, origin);
        for (int i = 1; i < 50; i++) // the surface is not crossed any sooner
            assert_true(side * shape_distance(
                                   shape, vec3_add_scaled(origin, direction, fmin(t, 6) * i / 50)) >
                        0);
        if (t < REAL_FAR) {
            assert_near(shape_distance(shape, vec3_add_scaled(origin, direction, t)), 0,
                        1e-14 * (1 + t));
            hits++;
        }
    }
    assert_true(hits > 2000);
}

static void the_normal_leads_to_the_nearest_surface_point(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 9000; trial++) {
        Shape shape = random_shape(&random, ANALYTIC_KINDS[trial % 5]);
        Vec3 point = random_in_box(&random, vec3_splat(-1.2), vec3_splat(1.2));
        Vec3 normal = shape_normal(shape, point);
        double distance = shape_distance(shape, point);
        assert_near(vec3_length(normal), 1, 1e-14);
        assert_near(shape_distance(shape, vec3_add_scaled(point, normal, -distance)), 0, 1e-14);
        assert_near(shape_distance(shape, vec3_add_scaled(point, normal, 1e-3)), distance + 1e-3,
                    1e-14);
    }
}

static void volume_and_inertia_match_integration(void **unused) {
    Shape shapes[] = {shape_sphere(0.8), {SHAPE_BOX, {0.2, 0.5, 0.9}}};
    for (size_t k = 0; k < COUNT_OF(shapes); k++) {
        double inside = 0;
        Vec3 moments = {0};
        for (int i = 0; i < 100 * 100 * 100; i++) {
            int y = i / 100 % 100, z = i / 10000;
            Vec3 p = vec3_add_scaled(vec3_splat(-0.99), (Vec3){i % 100, y, z}, 0.02),
                 s = vec3_mul(p, p);
            if (shape_distance(shapes[k], p) < 0) {
                inside++;
                moments = vec3_add(moments, (Vec3){s.y + s.z, s.x + s.z, s.x + s.y});
            }
        }
        assert_near(shape_volume(shapes[k]), inside * 8e-6, 0.003);
        assert_vec3_near(shape_inertia(shapes[k]), vec3_scale(moments, 1 / inside), 0.001);
    }
}

static double distance_to(const Collider *collider, Vec3 point) {
    return shape_distance(collider->shape, pose_body_from_world(collider->pose, point));
}

static void contact_points_lie_on_both_surfaces(void **unused) {
    Random random = {4};
    for (int trial = 0; trial < 6000; trial++) {
        Collider a = {random_shape(&random, BASIC_KINDS[trial % 3]),
                      {.orientation = random_orientation(&random)}};
        Collider b = {random_shape(&random, trial / 3 % 2 ? SHAPE_BOX : SHAPE_SPHERE),
                      {.orientation = random_orientation(&random)}};
        // Slide b out from a's centre until they only just touch.
        Vec3 out = a.shape.kind == SHAPE_PLANE ? quat_rotate(a.pose.orientation, PLANE_NORMAL)
                                               : random_direction(&random);
        Manifold manifold;
        double inside = 0, outside = 4;
        for (int halving = 0; halving < 50; halving++) {
            b.pose.position = vec3_scale(out, (inside + outside) / 2);
            collide(&a, &b, 1e-9, 1e-9, &manifold);
            *(manifold.separation < 0 ? &inside : &outside) = (inside + outside) / 2;
        }
        collide(&a, &b, 0.01, 1e-9, &manifold);
        assert_true(manifold.count > 0);
        double min_gap = INFINITY;
        for (int i = 0; i < manifold.count; i++) {
            ManifoldPoint point = manifold.points[i];
            min_gap = fmin(min_gap, point.gap);
            assert_near(
                distance_to(&a, vec3_add_scaled(point.position, manifold.normal, -point.gap / 2)),
                0, 1e-8);
            assert_near(
                distance_to(&b, vec3_add_scaled(point.position, manifold.normal, point.gap / 2)), 0,
                1e-8);
        }
        assert_near(min_gap, 0, 1e-8);
        assert_true(vec3_dot(manifold.normal, out) > 0);
    }
}

static FatAabb random_fat_aabb(Random *random, double spread) {
    Vec3 centre = random_in_box(random, vec3_splat(0), vec3_splat(spread));
    double size = pow(10, random_uniform(random, -3, 0.3)),
           roundness = random_uniform(random, -0.5, 1.5);
    roundness = scalar_clamp(roundness, 0, 1);
    return fat_aabb_make(aabb3d_around(centre, vec3_splat(size * (1 - roundness))),
                         size * roundness);
}

static bool fat_aabbs_overlap(FatAabb a, FatAabb b) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++)
        square += pow(
            fmaxf(fmaxf(a.core.min[axis] - b.core.max[axis], b.core.min[axis] - a.core.max[axis]),
                  0),
            2);
    return sqrt(square) <= a.radius + b.radius;
}

enum { PROXY_COUNT = 700 };

// After moves it may also list pairs that no longer overlap.
static void check_pairs(const BroadPhase *broad_phase, bool exact) {
    for (uint32_t i = 0; i < PROXY_COUNT; i++) {
        int listed[PROXY_COUNT] = {0};
        FOR_EACH_PAIR_OF(index, broad_phase, i) {
            listed[pair_other(&broad_phase->pairs.items[index], i)]++;
        }
        for (uint32_t k = 0; k < PROXY_COUNT; k++) {
            bool overlap = i != k && (i % 7 || k % 7) &&
                           fat_aabbs_overlap(broad_phase->proxies.items[i].aabb,
                                             broad_phase->proxies.items[k].aabb);
            assert_in_range(listed[k], overlap, overlap || !exact);
        }
    }
}

static void the_broad_phase_misses_no_pair_and_repeats_none(void **unused) {
    for (Isa isa = 0; isa < ISA_COUNT; isa++) {
        if (!cpu_supports_isa(isa))
            continue;
        Random random = {isa};
        Cpu cpu = {pool_create(1), isa};
        BroadPhase broad_phase = {0};
        for (int i = 0; i < PROXY_COUNT; i++) {
            broad_phase_add(&broad_phase, &(Collider){shape_sphere(1)}, i % 7 == 0, false);
            broad_phase.proxies.items[i].aabb = random_fat_aabb(&random, i < 40 ? 0 : 10);
        }
        for (int round = 0; round < 4; round++) {
            broad_phase_rebuild(&broad_phase, cpu);
            check_pairs(&broad_phase, true);
            for (uint32_t i = 1 + round; i < PROXY_COUNT; i += 7)
                broad_phase_move_proxy(&broad_phase, i, random_fat_aabb(&random, 10));
            check_pairs(&broad_phase, false);
        }
        broad_phase_free(&broad_phase);
        pool_destroy(cpu.pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_match_the_c_library),
        cmocka_unit_test(quarter_turns_leave_exact_zeros),
        cmocka_unit_test(rays_first_hit_where_the_distance_is_zero),
        cmocka_unit_test(the_normal_leads_to_the_nearest_surface_point),
        cmocka_unit_test(volume_and_inertia_match_integration),
        cmocka_unit_test(contact_points_lie_on_both_surfaces),
        cmocka_unit_test(the_broad_phase_misses_no_pair_and_repeats_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
