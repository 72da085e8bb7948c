// The ellipsoid's distance, rays, support and mass, against closed forms and brute force.
#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/geom/tet_mesh.h"
#include "core/math/random.h"
#include "tests/support/check.h"

// Some are spheroids or spheres, and some a thousand times longer than they are thick.
static Shape random_ellipsoid(Random *random, int trial) {
    Vec3 powers = random_in_box(random, vec3_splat(trial % 2 ? -3 : -0.5), vec3_splat(0));
    Vec3 half = {pow(10, powers.x), pow(10, powers.y), pow(10, powers.z)};
    half.y = trial % 3 ? half.y : half.x;
    half.z = trial % 5 ? half.z : half.x;
    return (Shape){SHAPE_ELLIPSOID, half};
}

static double level(Shape shape, Vec3 point) { return vec3_length(vec3_div(point, shape.half)); }

// Points on the axes and planes of symmetry, where the closest point need not be unique, are
// common.
static void the_distance_is_to_the_closest_point_of_the_surface(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 8000; trial++) {
        Shape shape = random_ellipsoid(&random, trial);
        Vec3 point = random_in_box(&random, vec3_splat(-1.2), vec3_splat(1.2));
        point = vec3_mul(point, trial % 7 ? shape.half : vec3_splat(5));
        int zeros = trial % 11;
        if (zeros < 8)
            point = vec3_mul(point, (Vec3){zeros & 1, zeros >> 1 & 1, zeros >> 2});
        double distance = shape_distance(shape, point);
        Vec3 closest = vec3_add_scaled(point, shape_normal(shape, point), -distance);
        assert_near(level(shape, closest), 1, 1e-10);
        assert_true((distance < 0) == (level(shape, point) < 1));
        Vec3 on_sphere = vec3_div(closest, shape.half);
        for (int i = 0; i < 100; i++) {
            Vec3 other = vec3_add_scaled(on_sphere, random_direction(&random), i % 2 ? 0.01 : 3);
            assert_true(vec3_distance(point, vec3_mul(vec3_normalize(other), shape.half)) >
                        fabs(distance) - 1e-13);
        }
    }
}

static void rays_hit_at_the_roots_of_the_quadratic(void **unused) {
    Random random = {2};
    int hits = 0;
    for (int trial = 0; trial < 8000; trial++) {
        Shape shape = random_ellipsoid(&random, trial);
        Vec3 from = random_in_box(&random, vec3_splat(-1.5), vec3_splat(1.5));
        Vec3 direction = vec3_normalize(vec3_mul(random_direction(&random), shape.half));
        Vec3 along = vec3_div(direction, shape.half);
        double a = vec3_dot(along, along), b = vec3_dot(along, from),
               root = sqrt(b * b - a * (vec3_dot(from, from) - 1));
        double t = shape_ray_cast(shape, vec3_mul(from, shape.half), direction);
        if (root > b)
            assert_near(t, (-b > root ? -b - root : -b + root) / a, 1e-11);
        else
            assert_true(t > 1e17);
        hits += root > b;
    }
    assert_true(hits > 1500);
}

static void mass_and_bounds_match_those_of_a_fine_hull(void **unused) {
    Random random = {3};
    Shape shape = {SHAPE_ELLIPSOID, {0.3, 0.5, 0.9}};
    Mesh mesh = tessellate(shape, 160);
    ShapeData *data = shape_data_from_points(mesh.points.items, mesh.points.count);
    Shape hull = shape_with_data(SHAPE_HULL, data);
    assert_near(shape_volume(hull) / shape_volume(shape), 1, 1e-3);
    assert_vec3_near(shape_inertia(hull), shape_inertia(shape), 2e-4);
    assert_near(shape_bounding_radius(hull), shape_bounding_radius(shape), 1e-9);
    for (int trial = 0; trial < 200; trial++) {
        Vec3 axis = random_direction(&random);
        Pose pose = {axis, quat_from_turns(axis, random_uniform(&random, 0, 1))};
        assert_vec3_near(shape_bounds(hull, pose).min, shape_bounds(shape, pose).min, 6e-4);
        assert_near(shape_support(hull, pose.orientation, axis),
                    shape_support(shape, pose.orientation, axis), 4e-4);
    }
    shape_data_destroy(data);
    mesh_free(&mesh);
}

static void a_stout_ellipsoid_is_filled_to_its_surface(void **unused) {
    Shape shape = {SHAPE_ELLIPSOID, {0.3, 0.5, 0.9}};
    TetMesh tet_mesh = tetrahedralize(shape, 6);
    double volume = 0;
    for (size_t i = 0; i < tet_mesh.tets.count; i++)
        volume += mat3_determinant(tet_edges(tet_mesh.nodes.items, tet_mesh.tets.items[i])) / 6;
    for (size_t i = 0; i < tet_mesh.nodes.count; i++)
        assert_true(level(shape, tet_mesh.nodes.items[i]) < 1 + 1e-12);
    assert_near(volume / shape_volume(shape), 1, 0.05);
    tet_mesh_free(&tet_mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_distance_is_to_the_closest_point_of_the_surface),
        cmocka_unit_test(rays_hit_at_the_roots_of_the_quadratic),
        cmocka_unit_test(mass_and_bounds_match_those_of_a_fine_hull),
        cmocka_unit_test(a_stout_ellipsoid_is_filled_to_its_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
