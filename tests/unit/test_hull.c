// Convex hulls of random and degenerate point clouds, against brute force and closed forms.
#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/math/random.h"
#include "tests/support/check.h"

typedef ARRAY(Vec3) Cloud;

static void check_topology(const Hull *hull) {
    assert_int_equal(hull->vertex_count + hull->face_count, hull->edge_count / 2 + 2); // Euler
    uint32_t spokes = 0;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        FOR_EACH_SPOKE(edge, hull, i) {
            assert_int_equal(hull->edges[edge].origin, i);
            assert_true(++spokes <= hull->edge_count);
        }
    }
    assert_int_equal(spokes, hull->edge_count);
    for (uint32_t i = 0; i < hull->edge_count; i++) {
        HullEdge edge = hull->edges[i], twin = hull->edges[edge.twin];
        assert_int_equal(twin.twin, i);
        assert_int_not_equal(twin.face, edge.face);
        assert_int_equal(twin.origin, hull->edges[hull_next_edge(hull, i)].origin);
        assert_true(hull->faces[edge.face].count >= 3);
    }
}

// A closed surface whose vertices are among the points, and whose faces have them all behind, is
// their hull.
static void check_hull(const Hull *hull, const Cloud *cloud) {
    assert_non_null(hull);
    check_topology(hull);
    Aabb3d bounds = AABB3D_EMPTY;
    for (size_t i = 0; i < cloud->count; i++)
        bounds = aabb3d_union(bounds, (Aabb3d){cloud->items[i], cloud->items[i]});
    double tolerance = 8 * HULL_TOLERANCE * aabb3d_diagonal(bounds);
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        double furthest = -INFINITY;
        for (size_t i = 0; i < cloud->count; i++)
            furthest = fmax(furthest, vec3_dot(face->normal, cloud->items[i]));
        assert_near(furthest, face->offset, tolerance);
        for (uint32_t i = face->first; i < face->first + face->count; i++)
            assert_near(vec3_dot(face->normal, hull->vertices[hull->edges[i].origin]), face->offset,
                        tolerance);
    }
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        bool is_given = false;
        for (size_t k = 0; k < cloud->count && !is_given; k++)
            is_given = vec3_is_zero(vec3_sub(cloud->items[k], hull->vertices[i]));
        assert_true(is_given);
        const HullFace *face = &hull->faces[i % hull->face_count];
        uint32_t support = hull_support_vertex(hull, face->normal, i);
        assert_near(vec3_dot(face->normal, hull->vertices[support]), face->offset, tolerance);
    }
}

static void disturb(Cloud *cloud, Random *random, double noise) {
    Vec3 axis = random_direction(random);
    Quat turn = quat_from_turns(axis, random_uniform(random, 0, 1));
    for (size_t i = 0; i < cloud->count; i++)
        cloud->items[i] =
            vec3_add_scaled(quat_rotate(turn, cloud->items[i]), random_direction(random), noise);
}

// Every point comes twice.
static Cloud lattice(int side) {
    Cloud cloud = {0};
    for (int i = 0; i < 2 * side * side * side; i++) {
        int y = i / side % side, z = i / side / side % side;
        ARRAY_PUSH(cloud, vec3_scale((Vec3){i % side, 2 * y, 3 * z}, 1.0 / (side - 1)));
    }
    return cloud;
}

static void random_clouds_give_their_hull_and_its_support(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 600; trial++) {
        Cloud cloud = {0};
        Vec3 size = {1, trial % 7 ? 0.5 : 0.01, trial % 5 ? 2 : 0.01};
        for (int i = 0; i < 6 + trial / 3; i++) {
            Vec3 point = trial % 2 ? random_direction(&random)
                                   : random_in_box(&random, vec3_splat(-1), vec3_splat(1));
            ARRAY_PUSH(cloud, vec3_add(vec3_mul(point, size), vec3_splat(trial % 3 * 500)));
        }
        Hull *hull = hull_from_points(cloud.items, cloud.count);
        check_hull(hull, &cloud);
        free(hull);
        free(cloud.items);
    }
}

static void a_lattice_with_rounding_errors_is_a_box(void **unused) {
    Random random = {2};
    for (int trial = 0; trial < 500; trial++) {
        Cloud cloud = lattice(2 + trial % 5);
        if (trial >= 5)
            disturb(&cloud, &random, pow(10, random_uniform(&random, -17, -6.3)));
        Hull *hull = hull_from_points(cloud.items, cloud.count);
        check_hull(hull, &cloud);
        assert_int_equal(hull->face_count, 6);
        assert_int_equal(hull->vertex_count, 8);
        free(hull);
        free(cloud.items);
    }
}

static void noise_near_the_tolerance_still_gives_a_closed_hull(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 600; trial++) {
        Cloud cloud = lattice(2 + trial % 5);
        for (size_t i = 0; i < cloud.count; i++)
            cloud.items[i].x *= trial % 3 ? 1 : cloud.items[i].y / 100; // a sharp wedge
        disturb(&cloud, &random, pow(10, random_uniform(&random, -6.5, -4)));
        Hull *hull = hull_from_points(cloud.items, cloud.count);
        check_hull(hull, &cloud);
        ShapeData *data = shape_data_from_points(cloud.items, cloud.count);
        assert_non_null(data);
        assert_near(data->volume, trial % 3 ? 6 : 0.06, 0.003);
        shape_data_destroy(data);
        free(hull);
        free(cloud.items);
    }
}

static void a_prism_has_two_ends_and_a_face_for_each_side(void **unused) {
    Random random = {4};
    for (int sides = 3; sides < 400; sides += 1 + sides / 4) {
        Cloud cloud = {0};
        for (int i = 0; i < 3 * sides; i++) {
            int level = i / sides;
            ARRAY_PUSH(cloud, (Vec3){cos(2 * PI * i / sides), level, sin(2 * PI * i / sides)});
        }
        disturb(&cloud, &random, 1e-8);
        Hull *hull = hull_from_points(cloud.items, cloud.count);
        check_hull(hull, &cloud);
        assert_int_equal(hull->face_count, sides + 2);
        assert_int_equal(hull->vertex_count, 2 * sides);
        free(hull);
        free(cloud.items);
    }
}

static void points_that_span_no_volume_have_no_hull(void **unused) {
    Random random = {5};
    for (int dimension = 0; dimension < 3; dimension++) {
        Cloud cloud = lattice(4);
        assert_null(hull_from_points(cloud.items, 3));
        for (size_t i = 0; i < cloud.count; i++)
            cloud.items[i] = vec3_mul(cloud.items[i], (Vec3){dimension > 0, dimension > 1, 0});
        assert_null(hull_from_points(cloud.items, cloud.count));
        disturb(&cloud, &random, 1e-7 * dimension);
        assert_null(hull_from_points(cloud.items, cloud.count));
        free(cloud.items);
    }
}

static void the_hull_of_a_box_behaves_as_the_box(void **unused) {
    Random random = {6};
    Cloud cloud = lattice(3);
    ShapeData *data = shape_data_from_points(cloud.items, cloud.count);
    Shape hull = shape_with_data(SHAPE_HULL, data), box = {SHAPE_BOX, {0.5, 1, 1.5}};
    assert_vec3_near(shape_centre(hull), box.half, 1e-14);
    assert_near(shape_volume(hull), 6, 1e-14);
    assert_vec3_near(shape_inertia(hull), shape_inertia(box), 1e-14);
    for (const HullFace *face = data->hull->faces; face < data->hull->faces + 6; face++)
        assert_near(face->offset, shape_support(box, QUAT_IDENTITY, face->normal), 1e-14);
    for (int trial = 0; trial < 2000; trial++) {
        Vec3 point = random_in_box(&random, vec3_splat(-2), vec3_splat(2));
        Vec3 direction = random_direction(&random);
        assert_near(shape_distance(hull, point), shape_distance(box, point), 1e-13);
        assert_near(fmin(shape_ray_cast(hull, point, direction), 99),
                    fmin(shape_ray_cast(box, point, direction), 99), 1e-11);
        assert_near(shape_support(hull, QUAT_IDENTITY, direction),
                    shape_support(box, QUAT_IDENTITY, direction), 1e-14);
    }
    shape_data_destroy(data);
    free(cloud.items);
}

// 0 if it gets no hull.
static uint32_t count_hull_faces(Mesh mesh) {
    for (size_t i = 0; i < mesh.points.count; i++)
        mesh.points.items[i] = vec3_from(float3_from(mesh.points.items[i]));
    ShapeData *data = shape_data_from_mesh(&mesh, 0.001, NULL);
    uint32_t count = data->hull ? data->hull->face_count : 0;
    shape_data_destroy(data);
    return count;
}

static void only_a_closed_convex_mesh_gets_a_hull(void **unused) {
    Shape box = {SHAPE_BOX, {1, 2, 3}}, ball = shape_sphere(1);
    assert_int_equal(count_hull_faces(tessellate(box, 0)), 6);
    assert_int_equal(count_hull_faces(tessellate(ball, 16)), 16 * 8);
    assert_int_equal(count_hull_faces(tessellate_cone(1, 2)), 48 + 1);
    Mesh dented = tessellate(ball, 16), open = tessellate(box, 0), pair = tessellate(box, 0);
    dented.points.items[40] = vec3_scale(dented.points.items[40], 0.8);
    open.triangles.count -= 2;
    open.normals.count = pair.normals.count = 0;
    for (size_t i = 0; i < 8; i++)
        ARRAY_PUSH(pair.points, vec3_add(pair.points.items[i], (Vec3){2.01, 0, 0}));
    for (size_t i = 0; i < 12; i++) {
        Triangle old = pair.triangles.items[i];
        ARRAY_PUSH(pair.triangles, (Triangle){{old.at[0] + 8, old.at[1] + 8, old.at[2] + 8}});
    }
    assert_int_equal(count_hull_faces(dented), 0);
    assert_int_equal(count_hull_faces(open), 0);
    assert_int_equal(count_hull_faces(pair), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_clouds_give_their_hull_and_its_support),
        cmocka_unit_test(a_lattice_with_rounding_errors_is_a_box),
        cmocka_unit_test(noise_near_the_tolerance_still_gives_a_closed_hull),
        cmocka_unit_test(a_prism_has_two_ends_and_a_face_for_each_side),
        cmocka_unit_test(points_that_span_no_volume_have_no_hull),
        cmocka_unit_test(the_hull_of_a_box_behaves_as_the_box),
        cmocka_unit_test(only_a_closed_convex_mesh_gets_a_hull),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
