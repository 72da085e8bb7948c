// The narrow phase against brute force: support sampling, signed distance and numerical
// integration.
#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/math/random.h"
#include "physics/collide/narrow_phase.h"
#include "tests/support/check.h"

#define SLOP 1e-5
#define QUERY ((ContactQuery){0.05, 0.2, SLOP})
#define CONE_RADIUS 0.12
#define CONE_HEIGHT 0.28

static const ShapeKind CONVEX_KINDS[] = {SHAPE_SPHERE,   SHAPE_BOX,  SHAPE_CAPSULE,
                                         SHAPE_CYLINDER, SHAPE_CONE, SHAPE_ELLIPSOID,
                                         SHAPE_HULL};

static ShapeData *cone, *hulls[4], *cube;
static ManifoldSet found;

static void add_quad(Mesh *mesh, Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    uint32_t first = (uint32_t)mesh->points.count;
    const Vec3 corners[] = {a, b, c, d};
    for (int k = 0; k < 4; k++)
        ARRAY_PUSH(mesh->points, corners[k]);
    ARRAY_PUSH(mesh->triangles, (Triangle){{first, first + 1, first + 2}});
    ARRAY_PUSH(mesh->triangles, (Triangle){{first, first + 2, first + 3}});
}

static void add_block(Mesh *mesh, Vec3 centre, Vec3 half) {
    for (int face = 0; face < 6; face++) {
        double sign = face % 2 ? -1 : 1;
        Vec3 middle = vec3_add_scaled(centre, vec3_mul(vec3_axis(face / 2), half), sign),
             u = vec3_scale(vec3_mul(vec3_axis((face / 2 + 1) % 3), half), sign),
             v = vec3_mul(vec3_axis((face / 2 + 2) % 3), half);
        add_quad(mesh, vec3_add(middle, vec3_add(u, v)), vec3_sub(middle, vec3_sub(u, v)),
                 vec3_sub(middle, vec3_add(u, v)), vec3_add(middle, vec3_sub(u, v)));
    }
}

static int set_up(void **unused) {
    Random random = {1};
    Mesh mesh = tessellate_cone(CONE_RADIUS, CONE_HEIGHT);
    cone = shape_data_from_mesh(&mesh, 0, NULL);
    add_block(&mesh, vec3_splat(0), vec3_splat(0.1));
    cube = shape_data_from_mesh(&mesh, 0, NULL);
    for (size_t i = 0; i < COUNT_OF(hulls); i++) {
        Vec3 points[100];
        size_t count = 6 + 10 * i * i;
        for (size_t k = 0; k < count; k++)
            points[k] = vec3_mul(random_direction(&random), (Vec3){0.15, 0.2, 0.12});
        hulls[i] = shape_data_from_points(points, count);
    }
    return 0;
}

static int tear_down(void **unused) {
    shape_data_destroy(cone);
    shape_data_destroy(cube);
    for (size_t i = 0; i < COUNT_OF(hulls); i++)
        shape_data_destroy(hulls[i]);
    manifold_set_free(&found);
    return 0;
}

static Shape random_shape(Random *random, ShapeKind kind) {
    Vec3 half = random_in_box(random, vec3_splat(0.05), vec3_splat(0.2));
    if (kind == SHAPE_CONE || kind == SHAPE_HULL)
        return shape_with_data(kind, kind == SHAPE_CONE ? cone
                                                        : hulls[(int)random_uniform(random, 0, 4)]);
    if (SHAPE_TRAITS[kind].is_round)
        half = (Vec3){half.x, kind == SHAPE_CYLINDER ? half.y : half.x, half.x};
    half.y += kind == SHAPE_CAPSULE ? random_uniform(random, 0, 0.2) : 0;
    return (Shape){kind, half};
}

// A third are square to the axes, and a third nearly so, where faces and edges are parallel.
static Quat random_orientation(Random *random, int trial) {
    Quat turned = QUAT_IDENTITY;
    for (int k = 0; k < 3; k++)
        turned = quat_mul(turned,
                          quat_from_turns(vec3_axis(k), floor(random_uniform(random, 0, 4)) / 4));
    Vec3 axis = random_direction(random);
    double turns = random_uniform(random, 0, 1);
    return quat_mul(quat_from_turns(axis, turns * (trial % 3 == 2 ? 1 : trial % 3 * 0.01)), turned);
}

// The greatest dot product of a point of the shape with a unit direction.
static double reach(const Collider *collider, Vec3 direction) {
    Vec3 local = quat_unrotate(collider->pose.orientation, direction);
    double extent = collider->shape.kind == SHAPE_CONE
                        ? fmax(0.75 * CONE_HEIGHT * local.y,
                               CONE_RADIUS * hypot(local.x, local.z) - 0.25 * CONE_HEIGHT * local.y)
                        : shape_support(collider->shape, collider->pose.orientation, direction);
    return vec3_dot(collider->pose.position, direction) + extent;
}

static double gap_along(const Collider *a, const Collider *b, Vec3 axis) {
    return -reach(a, axis) - reach(b, vec3_negate(axis));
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

static const Manifold *collide_afresh(const Collider *a, const Collider *b, ContactQuery query) {
    collide_manifolds(a, b, query, &(SeparationCache){0}, &found);
    return found.manifolds.count ? found.manifolds.items : NULL;
}

static double least_gap(const Manifold *manifold) {
    double least = INFINITY;
    for (int k = 0; manifold && k < manifold->count; k++)
        least = fmin(least, manifold->points[k].gap);
    return least;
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

static void check_convex_pair(Random *random, Collider a, Collider b) {
    Vec3 axis;
    double wanted = random_uniform(random, -1, 1);
    wanted *= wanted < 0 ? 0.004 : 0.04 * wanted * wanted;
    b.pose.position = vec3_scale(random_direction(random), random_uniform(random, 0.1, 0.5));
    double distance = sampled_distance(random, &a, &b, &axis);
    b.pose.position = vec3_add_scaled(b.pose.position, axis, wanted - distance);
    distance = fmax(wanted, sampled_distance(random, &a, &b, &axis));
    if (!collide_afresh(&a, &b, QUERY))
        check(found.separation > QUERY.margin || fabs(found.separation) < 3 * SLOP,
              "%s and %s have no contact", SHAPE_NAMES[a.shape.kind], SHAPE_NAMES[b.shape.kind]);
    if (!found.manifolds.count)
        return;
    assert_int_equal(found.manifolds.count, 1);
    Manifold manifold = found.manifolds.items[0];
    double gap = gap_along(&a, &b, manifold.normal);
    check(gap > distance - SLOP, "%s and %s: the normal's gap is %g, and another's %g",
          SHAPE_NAMES[a.shape.kind], SHAPE_NAMES[b.shape.kind], gap, distance);
    assert_near(found.separation, gap, SLOP);
    assert_near(least_gap(&manifold), gap, SLOP);
    check_points(&a, &b, &manifold);

    const Manifold *other = collide_afresh(&b, &a, QUERY);
    assert_near(least_gap(other), gap, SLOP);
    assert_near(gap_along(&b, &a, other->normal), gap, SLOP);
    SeparationCache cache = {float3_from(random_direction(random))};
    for (int pass = 0; pass < 2; pass++) {
        collide_manifolds(&a, &b, QUERY, &cache, &found);
        assert_int_equal(found.manifolds.count, 1);
        assert_near(least_gap(found.manifolds.items), least_gap(&manifold), SLOP / 2);
        assert_vec3_near(found.manifolds.items->normal, manifold.normal,
                         1e-3 + sqrt(1e-8 / fabs(gap)));
    }
    // Beyond the margin, the bound holds with the cache cold and warm.
    for (int pass = 0; pass < 2 && gap > 2 * SLOP; pass++) {
        collide_manifolds(&a, &b, (ContactQuery){gap / 4, 0, SLOP}, &cache, &found);
        assert_int_equal(found.manifolds.count, 0);
        assert_true(found.separation > gap / 4 && found.separation < gap + SLOP);
    }
}

static void convex_pairs_match_support_sampling(void **unused) {
    Random random = {2};
    for (int trial = 0; trial < 49 * 120; trial++) {
        Collider a = {random_shape(&random, CONVEX_KINDS[trial % 7])};
        Collider b = {random_shape(&random, CONVEX_KINDS[trial / 7 % 7])};
        a.pose.orientation = random_orientation(&random, trial / 49);
        b.pose.orientation = random_orientation(&random, trial / 49);
        check_convex_pair(&random, a, b);
    }
}

static void coincident_shapes_get_a_normal(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 49; trial++) {
        Collider a = {random_shape(&random, CONVEX_KINDS[trial % 7]), {{0}, QUAT_IDENTITY}}, b = a;
        if (trial % 8)
            b.shape = random_shape(&random, CONVEX_KINDS[trial / 7]);
        const Manifold *manifold = collide_afresh(&a, &b, QUERY);
        assert_non_null(manifold);
        assert_near(vec3_length(manifold->normal), 1, 1e-9);
        assert_near(least_gap(manifold), gap_along(&a, &b, manifold->normal), 1e-3);
    }
}

// A plane, a box, and a mesh that is not convex, each with its top at y = 0 round the origin.
static ShapeData *make_floors(Collider *floors) {
    Mesh mesh = {0};
    add_block(&mesh, (Vec3){0, -0.1, 0}, (Vec3){2, 0.1, 2});
    add_block(&mesh, (Vec3){9, -0.1, 0}, vec3_splat(0.1));
    ShapeData *data = shape_data_from_mesh(&mesh, 0, NULL);
    floors[0] = (Collider){{SHAPE_PLANE}, {{0}, QUAT_IDENTITY}};
    floors[1] = (Collider){{SHAPE_BOX, {2, 0.1, 2}}, {{0, -0.1, 0}, QUAT_IDENTITY}};
    floors[2] = (Collider){shape_with_data(SHAPE_MESH, data), {data->centre, QUAT_IDENTITY}};
    return data;
}

static void set_lowest(Collider *body, double height) {
    body->pose.position.y += height + reach(body, (Vec3){0, -1, 0});
}

static void every_shape_touches_a_floor_at_its_lowest_point(void **unused) {
    Random random = {4};
    Collider floors[3];
    ShapeData *data = make_floors(floors);
    for (int trial = 0; trial < 21 * 60; trial++) {
        Collider body = {random_shape(&random, CONVEX_KINDS[trial % 7])};
        body.pose.orientation = random_orientation(&random, trial / 21);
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
        Collider body = {trial % 2 ? shape_with_data(SHAPE_MESH, cube)
                                   : random_shape(&random, SHAPE_BOX)};
        body.pose.orientation = random_orientation(&random, trial / 6);
        set_lowest(&body, 0);
        const Manifold *manifold =
            collide_afresh(&floors[trial / 2 % 3], &body, (ContactQuery){0.2, 0.2, SLOP});
        Vec3 up =
            quat_rotate(quat_from_turns(random_direction(&random), 0.2 / (2 * PI)), PLANE_NORMAL);
        double lowest = INFINITY;
        for (const ManifoldPoint *point = manifold->points;
             point < manifold->points + manifold->count; point++)
            lowest = fmin(lowest, vec3_dot(point->position, up) + up.y * point->gap / 2);
        assert_near(lowest, -reach(&body, vec3_negate(up)), 1e-3);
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
            pair[k].shape = kind == 2 ? shape_with_data(SHAPE_MESH, cube)
                                      : random_shape(&random, kind ? SHAPE_CYLINDER : SHAPE_BOX);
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
            for (size_t i = 0; i < found.manifolds.count; i++) {
                least = fmin(least, least_gap(&found.manifolds.items[i]));
                if (is_flat || count == 1)
                    assert_vec3_near(found.manifolds.items[i].normal, PLANE_NORMAL, 1e-4);
            }
        }
        assert_near(least, height, 0.1 * SLOP);
    }
}

static void flush_solids_have_no_seam(void **unused) {
    const Shape bodies[] = {{SHAPE_BOX, {0.1, 0.02, 0.1}},
                            {SHAPE_CYLINDER, {0.1, 0.02, 0.1}},
                            shape_with_data(SHAPE_MESH, cube),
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
            tile = (Shape){SHAPE_MESH, vec3_splat(0.5), cube};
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
        assert_int_equal(found.manifolds.count, 2);
        assert_near(found.separation, 0.01, 1e-6);
        for (unsigned i = 0; i < 2; i++) {
            assert_vec3_near(manifolds[i].normal, PLANE_NORMAL, 1e-6);
            assert_true(manifolds[i].part_a == 0 && manifolds[i].part_b == 2 * i);
            assert_int_equal(manifolds[i].count, i ? 4 : 1);
        }
        set_lowest(&body, 0.3);
        assert_null(collide_afresh(&body, &floors[k], QUERY));
        assert_true(found.separation > QUERY.margin && found.separation < 0.3 + 1e-9);
    }
    shape_data_destroy(data);
    shape_data_destroy(floor);
}

static Vec3 on_bowl(int ring, int side) {
    return (Vec3){sin(ring * PI / 48) * cos(side * PI / 24), -cos(ring * PI / 48),
                  sin(ring * PI / 48) * sin(side * PI / 24)};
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
            assert_true(found.manifolds.count == 1 && manifold->count == 1);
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
        cmocka_unit_test(convex_pairs_match_support_sampling),
        cmocka_unit_test(coincident_shapes_get_a_normal),
        cmocka_unit_test(every_shape_touches_a_floor_at_its_lowest_point),
        cmocka_unit_test(manifolds_foresee_rotation),
        cmocka_unit_test(logs_side_by_side_touch_at_both_ends),
        cmocka_unit_test(twist_ratios_match_numerical_integration),
        cmocka_unit_test(flush_solids_have_no_seam),
        cmocka_unit_test(a_compound_has_a_manifold_for_each_part),
        cmocka_unit_test(a_ball_keeps_its_swing_in_a_smooth_bowl),
        cmocka_unit_test(a_floor_that_meets_a_gentle_ramp_stays_flat),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
